"""Learners × splits as pure jobs, and running them."""
