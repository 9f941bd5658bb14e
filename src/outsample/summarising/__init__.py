"""`sentences`: the sentences that best stand for each document."""
