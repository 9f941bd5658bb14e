"""What is learned from a training set's features."""
