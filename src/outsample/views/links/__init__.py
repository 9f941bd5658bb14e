"""A graph as ordinary columns: degrees, smoothed features and propagated labels."""
