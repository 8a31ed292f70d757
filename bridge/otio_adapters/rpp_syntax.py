"""REAPER's project syntax: blocks, lines and quoted fields."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from foleyd.bridge.errors import Refused

DEEPEST_NESTING = 64

# A quote opens a field only at its start, and there are no escapes.
_FIELD = re.compile(r""""([^"]*)"?|'([^']*)'?|`([^`]*)`?|([^ \t]+)""")


@dataclass
class Block:
    header: list[str]
    # Lines stay unsplit until asked for, as most of a project is plug-in state.
    children: list[str | Block] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.header[0] if self.header else ""

    def blocks(self, name: str) -> Iterator[Block]:
        return (child for child in self.children if isinstance(child, Block) and child.name == name)

    def fields(self, name: str) -> list[str]:
        """The values of the first line with this name."""
        prefix = f"{name} "
        line = next((line for line in self.children if isinstance(line, str) and line.startswith(prefix)), "")
        return split_fields(line)[1:]

    def number(self, name: str, index: int = 0, default: float = 0) -> float:
        values = self.fields(name)
        if index < len(values) and not abs(float(values[index])) < 1e9:
            raise Refused(f"{values[index]} is an impossible {name}")
        return float(values[index]) if index < len(values) else default

    def text(self, name: str) -> str:
        """A string, from its block where it holds all three kinds of quote."""
        for block in self.blocks(name):
            return "\n".join(line[1:] for line in block.children if isinstance(line, str))
        return next(iter(self.fields(name)), "")


def split_fields(line: str) -> list[str]:
    return ["".join(groups) for groups in _FIELD.findall(line)]


def parse(text: str) -> Block:
    if not text.lstrip().startswith("<REAPER_PROJECT"):
        raise Refused("it does not start as a REAPER project does")
    open_blocks = [Block([])]
    for raw in text.split("\n"):
        line = raw.lstrip(" \t").rstrip("\r")
        if line.startswith("<"):
            if len(open_blocks) > DEEPEST_NESTING:
                raise Refused(f"it is nested more than {DEEPEST_NESTING} deep")
            block = Block(split_fields(line[1:]))
            open_blocks[-1].children.append(block)
            open_blocks.append(block)
        elif line.startswith(">"):
            closed = open_blocks.pop()
            if len(open_blocks) == 1:
                return closed
        elif line:
            open_blocks[-1].children.append(line)
    raise Refused("it is cut off before its end")


def quoted(text: str) -> str:
    text = re.sub(r"[\x00-\x1f]", " ", text)
    for quote in "\"'`":
        if quote not in text:
            return f"{quote}{text}{quote}"
    return "`" + text.replace("`", "'") + "`"


def text_lines(name: str, text: str) -> list[str]:
    if all(quote in text for quote in "\"'`"):
        return [f"{name} {quoted(text)}", *block(name, ["|" + re.sub(r"[\x00-\x1f]", " ", text)])]
    return [f"{name} {quoted(text)}"]


def block(header: str, lines: list[str]) -> list[str]:
    return [f"<{header}", *(f"  {line}" for line in lines), ">"]
