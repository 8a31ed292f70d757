"""How long work reports itself."""

from typing import Any, Protocol


class Report(Protocol):
    def __call__(self, stage: str, fraction: float, news: Any = None) -> None:
        """How much of a stage is done, or else `news`: an early part of the result.

        Raises `Cancelled` when the work should stop.
        """


def unreported(stage: str, fraction: float, news: Any = None) -> None:
    """For work that nobody is watching."""
