"""Rows that are joined by links: their ids, the graph, and how both are read."""
