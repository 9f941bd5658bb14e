"""Finding clusters, and judging on held-out rows whether they are there."""
