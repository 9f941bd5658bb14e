"""The parts of `bayes_net`: learning its tree, and the fitted network."""
