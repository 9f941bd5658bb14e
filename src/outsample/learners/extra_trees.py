"""Extremely randomised trees: a forest that draws its thresholds instead of searching for them."""

from outsample.learners.base import Shape
from outsample.learners.forest import Forest


class ExtraTrees(Forest):
    """The average of trees that take the best of a few random cuts at every split.

    Settings: those of `Forest`. Every tree sees all rows unless `max_samples` is given.
    """

    name = "extra_trees"
    summary = "a forest with random thresholds, which gives smoother predictions"
    time_share = 1.0
    blend_prior = 1.0
    random_cuts = True
    quick = False

    def _column_factors(self, shape: Shape) -> list[float]:
        return [2.0]  # a random cut needs more rivals
