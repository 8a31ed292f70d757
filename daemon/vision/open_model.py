"""A model behind an OpenAI-compatible URL, such as llama.cpp, Ollama or vLLM."""

import base64
import json
from contextlib import suppress

import cv2
import httpx2

from foleyd.bridge.errors import FoleydError
from foleyd.daemon.vision.interface import (
    MOST_OUTPUT_TOKENS,
    TIMEOUT_SECONDS,
    Answer,
    Busy,
    Call,
    Json,
    Question,
    http_failure,
)


class OpenModel:
    # Images cost more than video does, and these servers' contexts are small.
    window_seconds = 5.0
    tokens_per_image = 150
    prices = (0.0, 0.0)

    def __init__(self, name: str, key: str, url: str) -> None:
        self.name, self._url = name, f"{url.rstrip('/')}/chat/completions"
        self._headers = {"authorization": f"Bearer {key}"} if key else {}

    def send(self, question: Question) -> Answer:
        try:
            # A proxy from the environment could take the footage out of the building.
            response = httpx2.post(
                self._url,
                json=self._body(question),
                headers=self._headers,
                timeout=TIMEOUT_SECONDS,
                trust_env=False,
            )
        except httpx2.HTTPError as error:
            raise Busy(f"{self._url} could not be reached: {error}") from None
        if response.status_code != 200:
            raise http_failure(
                self.name, response.status_code, response.text, response.headers.get("retry-after")
            )
        try:
            return self._answer(response.json())
        except ValueError, LookupError, TypeError, AttributeError:
            raise FoleydError(f"{self._url} did not answer with a chat completion") from None

    def _body(self, question: Question) -> Json:
        content: list[Json] = []
        for second, image in enumerate(question.images):
            jpeg = base64.b64encode(cv2.imencode(".jpg", image[..., ::-1])[1].tobytes()).decode()
            content.append({"type": "text", "text": f"second {second}"})
            content.append({"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{jpeg}"}})
        # Some servers hold the model to the schema without showing it.
        shape = f"\nAnswer in JSON that fits this schema: {json.dumps(question.schema)}" * bool(
            question.schema
        )
        messages: list[Json] = [
            {"role": "system", "content": question.system},
            {"role": "user", "content": [*content, {"type": "text", "text": question.text + shape}]},
        ]
        for answer, results in question.history:
            messages += answer.record
            if not answer.calls:
                messages.append({"role": "user", "content": results[0]})
            messages += [
                {"role": "tool", "tool_call_id": call.id, "content": result}
                for call, result in zip(answer.calls, results, strict=False)
            ]
        body: Json = {"model": self.name, "messages": messages, "max_tokens": MOST_OUTPUT_TOKENS // 4}
        if question.schema:
            named = {"name": "answer", "schema": question.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": named}
        if question.tools:
            body["tools"] = [{"type": "function", "function": tool} for tool in question.tools]
        return body

    def _answer(self, reply: Json) -> Answer:
        reason, message = reply["choices"][0]["finish_reason"], reply["choices"][0]["message"]
        if reason not in ("stop", "tool_calls") or message.get("refusal"):
            what = "was cut off" if reason == "length" else "was refused"
            raise FoleydError(f"{self.name}'s reply {what} ({message.get('refusal') or reason})")
        usage = reply.get("usage") or {}
        return Answer(
            text=message.get("content") or "",
            calls=tuple(map(_call, message.get("tool_calls") or ())),
            record=(message,),
            model=reply.get("model") or self.name,
            input_tokens=usage.get("prompt_tokens", 0),
            output_tokens=usage.get("completion_tokens", 0),
        )


def _call(given: Json) -> Call:
    arguments = given["function"]["arguments"]
    # Broken arguments go back to the model as an error, which it can put right.
    with suppress(ValueError):
        arguments = json.loads(arguments)
    return Call(id=given["id"], name=given["function"]["name"], arguments=arguments)
