"""Steps: what is learned from a training set to give any learner other features."""
