"""One module a group. Each has `CASES`: names to functions that return a `Race`."""
