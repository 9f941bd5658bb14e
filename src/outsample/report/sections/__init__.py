"""The sections of a page, each a function that gives blocks."""
