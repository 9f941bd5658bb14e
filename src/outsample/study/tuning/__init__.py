"""Fitting each learner's grid, and keeping its best setting for every selection."""
