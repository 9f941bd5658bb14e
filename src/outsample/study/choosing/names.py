"""The names that mean more in a study than a learner's does."""

BASELINE = "baseline"  # it enters every study
BLEND = "blend"
SIMPLEST = "simplest"  # of the learners tied with the best
