"""Deciding, before any fit, which rows and learners a study will use."""
