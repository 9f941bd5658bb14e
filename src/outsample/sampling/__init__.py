"""Resampling plans, as row indices."""
