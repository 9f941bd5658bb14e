"""Summaries for a terminal: the answer first, and the next command last."""
