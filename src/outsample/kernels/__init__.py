"""The only numba code: plain functions over arrays."""
