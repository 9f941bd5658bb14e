"""The parts of a support vector machine: its kernel, its two solvers and the fitted model."""
