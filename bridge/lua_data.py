"""JSON data as a Lua table constructor, which holds no names and no calls."""

import re
from typing import Any

_UNSAFE_BYTE = re.compile(rb'[^ -~]|["\\]')


def to_lua(value: Any) -> str:
    match value:
        case None:
            return "nil"
        case bool():
            return "true" if value else "false"
        case int() | float():
            return repr(value)
        case str():
            return (
                '"'
                + _UNSAFE_BYTE.sub(
                    lambda byte: b"\\%03d" % byte[0][0], value.encode(errors="replace")
                ).decode()
                + '"'
            )
        case dict():
            return "{" + ",".join(f"[{to_lua(key)}]={to_lua(item)}" for key, item in value.items()) + "}"
        case _:
            return "{" + ",".join(map(to_lua, value)) + "}"
