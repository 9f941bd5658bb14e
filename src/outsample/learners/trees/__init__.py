"""What the tree learners have in common: two ways of growing, and trees in words."""
