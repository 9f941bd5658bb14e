"""A graph as one SELECT."""
