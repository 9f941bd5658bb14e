"""Topics and key sentences, for a terminal and a page."""
