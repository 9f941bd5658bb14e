"""The parts of the additive model: its terms, their fitting, and the fitted tables."""
