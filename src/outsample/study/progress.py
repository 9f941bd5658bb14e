"""What a running study tells whoever is watching."""

from typing import Any


class Progress:
    """Tells no one. Calls may come from any thread."""

    def planned(self, plan: Any) -> None:
        """The `Plan` is settled, and fitting is about to start."""

    def advanced(self, share: float) -> None:
        """This share of the expected work is done."""

    def leading(self, learner: str, value: float) -> None:
        """This learner is the best of those that have finished."""

    def finishing(self, step: str) -> None:
        """Tuning is over, and this is under way."""

    def close(self) -> None:
        """The study has ended, well or not."""
