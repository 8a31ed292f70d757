"""Gemini. A clip is small enough to go inline, so nothing is uploaded and nothing is left to delete."""

import base64
import io
from collections.abc import Sequence
from typing import Any

import av
from google import genai
from google.genai import types

from foleyd.bridge.errors import FoleydError
from foleyd.daemon.media.movie import Image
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

_URL = "https://generativelanguage.googleapis.com/"
_PRICES = {
    "gemini-4-hydrogen": (1.5, 7.5),
    "gemini-4-neon": (3.0, 15.0),
    "gemini-4-carbon": (4.0, 20.0),
    "gemini-3.8-flash": (1.5, 7.5),
    "gemini-3.5-flash-lite": (0.3, 2.5),
}


class Gemini:
    window_seconds = 12.0
    tokens_per_image = 70

    def __init__(self, name: str, key: str, url: str) -> None:
        self.name, self.prices = name, _PRICES.get(name, max(_PRICES.values()))
        # Everything is spelled out, so that the daemon's own environment redirects nothing.
        options = types.HttpOptions(
            base_url=url or _URL,
            api_version="v1",
            timeout=TIMEOUT_SECONDS * 1000,
            retry_options=types.HttpRetryOptions(attempts=1),
        )
        self._client = genai.Client(enterprise=False, api_key=key, http_options=options)
        self._interactions: Any = self._client.interactions

    def send(self, question: Question) -> Answer:
        try:
            reply = self._interactions.create(
                model=self.name, store=False, automatic_continuation=False, **_body(question)
            )
        # The SDK's error classes for this API are private.
        except Exception as error:
            if not (status := getattr(error, "status_code", 0)):
                raise Busy(f"{self.name} gave no usable reply: {str(error)[:300]}") from None
            wait = getattr(getattr(error, "response", None), "headers", {}).get("retry-after")
            raise http_failure(self.name, status, str(getattr(error, "body", error)), wait) from None
        return self._answer(reply, bool(question.images))

    def _answer(self, reply: Any, had_video: bool) -> Answer:
        if (status := getattr(reply, "status", None)) not in ("completed", "requires_action"):
            what = (
                "was cut off"
                if status in ("incomplete", "requires_continuation")
                else "was refused or failed"
            )
            raise FoleydError(f"{self.name}'s reply {what} ({status}): {getattr(reply, 'errors', '') or ''}")
        usage = reply.usage.model_dump() if reply.usage else {}
        seen = {part["modality"] for part in usage.get("input_tokens_by_modality") or () if part["tokens"]}
        if had_video and "video" not in seen:
            raise FoleydError(f"{self.name} answered without having read the video")
        steps = tuple(step.model_dump(mode="json", exclude_none=True) for step in reply.steps or ())
        return Answer(
            text=reply.output_text or "",
            calls=tuple(
                Call(id=step["id"], name=step["name"], arguments=step.get("arguments", {}))
                for step in steps
                if step["type"] == "function_call"
            ),
            record=steps,
            model=reply.model or self.name,
            input_tokens=usage.get("total_input_tokens") or 0,
            output_tokens=(usage.get("total_output_tokens") or 0) + (usage.get("total_thought_tokens") or 0),
        )


def _body(question: Question) -> Json:
    content = [
        *([_video(question.images)] if question.images else []),
        {"type": "text", "text": question.text},
    ]
    steps: list[Json] = [{"type": "user_input", "content": content}]
    for answer, results in question.history:
        steps += answer.record
        if not answer.calls:
            steps.append({"type": "user_input", "content": [{"type": "text", "text": results[0]}]})
        steps += [
            {"type": "function_result", "call_id": call.id, "name": call.name, "result": result}
            for call, result in zip(answer.calls, results, strict=False)
        ]
    body: Json = {
        "system_instruction": question.system,
        "input": steps,
        "generation_config": {"thinking_level": "low", "max_output_tokens": MOST_OUTPUT_TOKENS},
    }
    if question.schema:
        body["response_format"] = {"type": "text", "mime_type": "application/json", "schema": question.schema}
    if question.tools:
        body["tools"] = [{"type": "function", **tool} for tool in question.tools]
    return body


def _video(images: Sequence[Image]) -> Json:
    file = io.BytesIO()
    with av.open(file, "w", format="mp4") as container:
        stream = container.add_stream("libx264", 1, {"preset": "veryfast", "crf": "30"})
        stream.codec_context.height, stream.codec_context.width = images[0].shape[:2]
        for image in images:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image)))
        container.mux(stream.encode(None))
    return {
        "type": "video",
        "data": base64.b64encode(file.getvalue()).decode(),
        "mime_type": "video/mp4",
        "resolution": "low",
        "processing": {"type": "static", "fps": 1.0},
    }
