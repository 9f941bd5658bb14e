"""`outsample score`: figures and tests for predictions that something else made."""
