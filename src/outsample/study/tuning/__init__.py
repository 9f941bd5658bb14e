"""Fitting each family's grid, and keeping its best setting for every choice."""
