"""What every vision-language model is asked, and what it answers."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from foleyd.bridge.errors import FoleydError
from foleyd.bridge.model import Model
from foleyd.daemon.media.movie import Image

Json = dict[str, Any]

MOST_OUTPUT_TOKENS = 16_384
TIMEOUT_SECONDS = 300


class Call(Model):
    id: str
    name: str
    arguments: Any


class Answer(Model):
    text: str
    calls: tuple[Call, ...]
    record: tuple[Json, ...]  # in the service's own terms, to be sent back unchanged
    model: str  # as the reply names it, since a service may reroute
    input_tokens: int
    output_tokens: int


class Question(NamedTuple):
    system: str
    text: str
    images: Sequence[Image] = ()  # a clip in which each lasts one second
    schema: Json | None = None
    tools: Sequence[Json] = ()  # name, description and parameters
    # Earlier answers, each with its calls' results or, if it made none, with our reply.
    history: Sequence[tuple[Answer, Sequence[str]]] = ()


class Busy(FoleydError):
    """A failure that may pass, after `wait` seconds if the service said how many."""

    def __init__(self, message: str, wait: str | None = None) -> None:
        super().__init__(message)
        self.wait = float(wait) if wait and wait.isdecimal() else None


class Service(Protocol):
    name: str
    window_seconds: float  # of source in one slow view
    tokens_per_image: int
    prices: tuple[float, float]  # US dollars for a million tokens, in and out

    def send(self, question: Question) -> Answer:
        """One request. A refusal or a cut-off reply raises."""


def http_failure(name: str, status: int, detail: str, retry_after: str | None) -> FoleydError:
    message = f"{name} answered HTTP {status}: {detail[:300]}"
    # A daily quota will outlast any retry.
    is_passing = status in (408, 429, 500, 502, 503, 504) and "quota_exceeded" not in detail
    return Busy(message, retry_after) if is_passing else FoleydError(message)
