"""Something about the user's table that they should know."""

from dataclasses import dataclass

from outsample.storage.values import storable


@storable("finding")
@dataclass(frozen=True)
class Finding:
    """What was noticed and what was done about it. `code` is stable, for scripts."""

    code: str
    message: str
    columns: tuple[str, ...] = ()
    serious: bool = False  # it may make the estimate wrong, so it is shown first
