"""What the linear learners have in common: the fitted model, the losses and the solvers."""
