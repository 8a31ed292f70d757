"""A strict stand-in for Gemini's server, which also speaks the OpenAI chat format.

It decodes what it is sent and answers from the frames: a red corner is a knock, a green one a scrape.
"""

import base64
import io
import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import groupby

import av
import cv2
import numpy as np

KEY = "test-key-4f9a"
SOUNDS = {
    1: {"subject": "knuckles", "action": "knock", "object": "on a door", "kind": "hit"},
    2: {"subject": "chair", "action": "scrapes", "object": "floor", "kind": "sustained"},
}


def marked(image, knock=False, scrape=False):
    image = image.copy()
    height, width = image.shape[:2]
    image[: height // 12, : width // 12] = (255, 0, 0) if knock else 0
    image[: height // 12, -width // 12 :] = (0, 255, 0) if scrape else 0
    return image


def runs(images):
    """(sound, first image, last image)"""
    for number, (column, channel) in {1: (3, 0), 2: (-4, 1)}.items():
        for lit, group in groupby(enumerate(images), lambda pair: pair[1][3, column, channel] > 128):  # noqa: B023
            if lit:
                seconds = [second for second, _ in group]
                yield number, seconds[0], seconds[-1]


def only(fields, *allowed):
    assert set(fields) <= set(allowed), f"unknown parameters: {set(fields) - set(allowed)}"


class ModelServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.faults, self.tools, self.results = [], [], [], []
        self.failures = []  # (status, body, headers), or None to answer properly
        self.script = []  # for each turn of an agent: a list of (function, arguments), or the closing text
        self.delay, self.active, self.most_active = 0, [], 0
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def think(self, images, text, schema, tools, turn):
        """Returns text, or calls."""
        if tools:
            self.tools = [tool["name"] for tool in tools]
            return self.script[min(turn, len(self.script) - 1)]
        found = list(runs(images))
        if "seen" in schema["properties"]:
            seen = [{"description": SOUNDS[number]["action"], "start": a, "end": b} for number, a, b in found]
            return json.dumps({"seen": seen})
        if "sounds" in schema["properties"]:
            sounds = [
                SOUNDS[number]
                | {"number": number, "count": len(own), "first_second": own[0][1], "last_second": own[-1][2]}
                for number in SOUNDS
                if (own := [run for run in found if run[0] == number])
            ]
            return json.dumps({"scene": "a test card", "sounds": sounds})
        assert f"to {len(images) - 1}." in text
        glanced = {int(number) for number in re.findall(r'"number":(\d+)', text)}
        events = [
            SOUNDS[number]
            | {
                "number": number * (number in glanced),
                "start": start,
                "end": end,
                "intensity": 0.5,
                "x": 0.25,
            }
            for number, start, end in found
        ]
        return json.dumps({"events": events})

    def gemini(self, body, headers):
        assert headers["x-goog-api-key"] == KEY
        only(
            body,
            "model",
            "store",
            "system_instruction",
            "input",
            "generation_config",
            "response_format",
            "tools",
        )
        only(body["generation_config"], "thinking_level", "max_output_tokens")
        assert body["store"] is False and body["generation_config"]["max_output_tokens"]
        assert body["generation_config"]["thinking_level"] in ("low", "medium", "high", "xhigh")
        first, *steps = body["input"]
        *videos, text = first["content"]
        images = [image for video in videos for image in self.watch(video)]
        thoughts = [step for step in steps if step["type"] == "thought"]
        assert [step["signature"] for step in thoughts] == [f"signed{n}" for n in range(len(thoughts))]
        results = [step for step in steps if step["type"] == "function_result"]
        assert [s["call_id"] for s in results] == [s["id"] for s in steps if s["type"] == "function_call"]
        self.results = [step["result"] for step in results] or self.results
        turn, schema = len(thoughts), body.get("response_format", {}).get("schema")
        said = self.think(images, text["text"], schema, body.get("tools"), turn)
        output = [{"type": "model_output", "content": [{"type": "text", "text": said}]}]
        if not isinstance(said, str):
            output = [
                {"type": "function_call", "id": f"call{turn}-{index}", "name": name, "arguments": arguments}
                for index, (name, arguments) in enumerate(said)
            ]
        return {
            "id": "one",
            "model": f"{body['model']}-001",
            "status": "completed" if isinstance(said, str) else "requires_action",
            "steps": [{"type": "thought", "signature": f"signed{turn}"}, *output],
            "usage": {
                "total_input_tokens": 70 * len(images) + 300,
                "total_output_tokens": 500,
                "input_tokens_by_modality": [{"modality": "video", "tokens": 70 * len(images)}],
            },
        }

    def watch(self, video):
        only(video, "type", "data", "mime_type", "resolution", "processing")
        only(video["processing"], "type", "fps")
        rate = video["processing"]["fps"]
        assert 0 < rate <= 24 and len(video["data"]) < 20e6
        with av.open(io.BytesIO(base64.b64decode(video["data"], validate=True))) as container:
            assert [stream.type for stream in container.streams] == ["video"]
            frames = [(frame.time, frame.to_ndarray(format="rgb24")) for frame in container.decode(video=0)]
            seconds = container.duration / av.time_base
        assert seconds > 0.5
        return [
            [image for shown, image in frames if shown <= moment + 1e-6][-1]
            for moment in np.arange(0, seconds, 1 / rate)
        ]

    def chat(self, body, headers):
        only(body, "model", "messages", "max_tokens", "response_format", "tools")
        assert KEY not in str(headers)
        _, user, *later = body["messages"]
        *parts, text = user["content"]
        assert [part["text"] for part in parts[::2]] == [f"second {n}" for n in range(len(parts) // 2)]
        jpegs = [base64.b64decode(part["image_url"]["url"].partition(",")[2]) for part in parts[1::2]]
        images = [cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB) for jpeg in jpegs]
        turns = [message for message in later if message["role"] == "assistant"]
        results = [message for message in later if message["role"] == "tool"]
        assert [m["tool_call_id"] for m in results] == [
            call["id"] for m in turns for call in m.get("tool_calls", ())
        ]
        self.results = [message["content"] for message in results] or self.results
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
        tools = [tool["function"] for tool in body.get("tools", ())]
        said = self.think(images, text["text"], schema, tools, len(turns))
        message = {"role": "assistant", "content": said}
        if not isinstance(said, str):
            calls = [{"name": name, "arguments": json.dumps(arguments)} for name, arguments in said]
            calls = [
                {"id": f"{len(turns)}-{n}", "type": "function", "function": c} for n, c in enumerate(calls)
            ]
            message |= {"content": None, "tool_calls": calls}
        reason = "stop" if isinstance(said, str) else "tool_calls"
        return {"model": body["model"], "choices": [{"finish_reason": reason, "message": message}]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, raw = self.server, self.rfile.read(int(self.headers["content-length"]))
        server.requests.append(f"{self.path} {self.headers} {raw.decode()}")
        server.active.append(self)
        server.most_active = max(server.most_active, len(server.active))
        time.sleep(server.delay)
        try:
            route = {"/v1/interactions": server.gemini, "/v1/chat/completions": server.chat}[self.path]
            failure = server.failures.pop(0) if server.failures else None
            status, body, headers = failure or (200, route(json.loads(raw), self.headers), {})
        except (AssertionError, LookupError) as fault:
            server.faults.append(repr(fault))
            status, body, headers = 400, {"error": {"code": "invalid_request", "message": repr(fault)}}, {}
        server.active.remove(self)
        if not status:
            return
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        kind = "text/html" if isinstance(body, str) else "application/json"
        for name, value in {"content-type": kind, "content-length": len(data), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
