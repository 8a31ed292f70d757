"""How long work reports itself."""

from collections.abc import Callable

# Called with a stage's name and how much of it is done. Raises `Cancelled` when the work should stop.
Report = Callable[[str, float], None]


def unreported(stage: str, fraction: float) -> None:
    """For work that nobody is watching."""
