"""One job's use of a model: replies are cached, passing failures retried, and spending capped."""

import hashlib
import threading
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from foleyd.bridge.errors import Cancelled, FoleydError, Refused
from foleyd.bridge.home import Home
from foleyd.bridge.protocol import Access
from foleyd.bridge.settings import read_settings
from foleyd.daemon.files import replacing
from foleyd.daemon.vision.interface import MOST_OUTPUT_TOKENS, Answer, Busy, Question, Service

# Together they outlast a per-minute rate limit.
_WAITS = (1, 4, 15, 45)
_LONGEST_WAIT = 120
_USUAL_TOKENS = (600, 1200)


class Choice(NamedTuple):
    """A model that the user named, in a form that can go to a worker."""

    service: str
    model: str
    access: Access
    cap: float
    cache: Path


def choose(service: str, access: Access | None, home: Home) -> Choice:
    settings, access = read_settings(home), access or Access.from_environment(service)
    if service == "gemini" and not access.key:
        raise Refused("Gemini needs a key: set GEMINI_API_KEY")
    if service == "open" and not (settings.open_model and settings.open_model_url):
        raise Refused(f"set open_model and open_model_url in {home.settings_file} first")
    model = settings.gemini_model if service == "gemini" else settings.open_model
    access = access if service == "gemini" else access.but(url=settings.open_model_url)
    return Choice(service, model, access, settings.cost_cap, home.folder / "replies")


def _service(choice: Choice) -> Service:
    if choice.service == "gemini":
        from foleyd.daemon.vision.gemini import Gemini

        return Gemini(choice.model, choice.access.key, choice.access.url)
    from foleyd.daemon.vision.open_model import OpenModel

    return OpenModel(choice.model, choice.access.key, choice.access.url)


class Session:
    def __init__(self, choice: Choice) -> None:
        self._choice, self.service = choice, _service(choice)
        self.abandoned = threading.Event()
        self._money = threading.Condition()
        self._spent = self._reserved = 0.0
        self._models: set[str] = set()

    def _price(self, input_tokens: float, output_tokens: float) -> float:
        return (input_tokens * self.service.prices[0] + output_tokens * self.service.prices[1]) / 1e6

    def estimate(self, requests: float, images: float) -> str:
        """Refuses work that would be expected to pass the cap."""
        tokens = requests * _USUAL_TOKENS[0] + images * self.service.tokens_per_image
        if (cost := self._price(tokens, requests * _USUAL_TOKENS[1])) > self._choice.cap:
            raise Refused(f"this would cost about ${cost:.2f}; {self._over_cap()}")
        return (
            f"Asking {self.service.name}"
            + f": about ${cost:.2f}, capped at ${self._choice.cap:.2f}" * bool(cost)
        )

    def _over_cap(self) -> str:
        return f"the cap is ${self._choice.cap:.2f}. Ask for less, or raise cost_cap in the settings"

    def summary(self) -> str:
        cost = f", for about ${self._spent:.2f}" * any(self.service.prices)
        return f"answered by {', '.join(sorted(self._models)) or self.service.name}{cost}"

    def ask[T: BaseModel](
        self, question: Question, shape: type[T], check: Callable[[T], None] = lambda reply: None
    ) -> T:
        question = question._replace(schema=shape.model_json_schema())
        answer = self.answer(question)
        try:
            checked = shape.model_validate_json(answer.text)
        except ValidationError as error:
            cause = error.errors()[0]["msg"]
            raise FoleydError(f"{answer.model}'s reply is not what was asked for: {cause}") from None
        check(checked)
        self.keep(question, answer)
        return checked

    def _cached(self, question: Question) -> Path:
        asked = (self._choice.model, self._choice.access.url, question._replace(images=()))
        digest = hashlib.sha256(repr(asked).encode())
        for image in question.images:
            digest.update(image.data)
        return self._choice.cache / f"{digest.hexdigest()[:32]}.json"

    def keep(self, question: Question, answer: Answer) -> None:
        """Only for an answer that proved usable, so that a bad one is asked for again."""
        with replacing(self._cached(question)) as scratch:
            scratch.write_text(answer.model_dump_json(), "utf-8")

    def answer(self, question: Question) -> Answer:
        path = self._cached(question)
        answer = Answer.model_validate_json(path.read_bytes()) if path.exists() else self._paid_for(question)
        self._models.add(answer.model)
        return answer

    def _paid_for(self, question: Question) -> Answer:
        tokens = (
            len(repr(question._replace(images=()))) / 3 + len(question.images) * self.service.tokens_per_image
        )
        cost = most = self._price(tokens, MOST_OUTPUT_TOKENS)
        with self._money:
            self._money.wait_for(
                lambda: not self._reserved or self._spent + self._reserved + most <= self._choice.cap
            )
            if self._spent + most > self._choice.cap:
                raise FoleydError(
                    f"${self._spent:.2f} was spent and more would be needed; {self._over_cap()}"
                )
            self._reserved += most
        try:
            answer = self._with_retries(question)
            cost = self._price(answer.input_tokens, answer.output_tokens)
            return answer
        finally:
            with self._money:
                self._spent, self._reserved = self._spent + cost, round(self._reserved - most, 9)
                self._money.notify_all()

    def _with_retries(self, question: Question) -> Answer:
        waits = iter(_WAITS)
        while not self.abandoned.is_set():
            try:
                return self.service.send(question)
            except FoleydError as error:
                if not (isinstance(error, Busy) and (usual := next(waits, 0))):
                    key = self._choice.access.key
                    raise FoleydError(str(error).replace(key, "[key]") if key else str(error)) from None
                self.abandoned.wait(usual if error.wait is None else min(error.wait, _LONGEST_WAIT))
        raise Cancelled("the job was cancelled")
