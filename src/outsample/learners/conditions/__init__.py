"""The searches behind the learners that are made of conditions: `rules` and `scorecard`."""
