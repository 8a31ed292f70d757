"""The vendors' signature lists, from the packages in tests/without-requirements.txt, if installed."""

import ast
import json
import re
from functools import cache
from importlib import metadata


def _text(package, name):
    try:
        return next(file for file in metadata.files(package) if file.name == name).read_text("utf-8")
    except metadata.PackageNotFoundError:
        return None


@cache
def reaper_functions():
    text = _text("reacli", "api_index.json")
    return text and json.loads(text)["functions"]


def check_reaper_call(name, arguments):
    # The list leaves out the calls that only scripts have.
    if not reaper_functions() or name in ("defer", "atexit", "set_action_options"):
        return
    parameters = reaper_functions()[name]["params"]
    required = sum("optional" not in parameter["type"] for parameter in parameters)
    assert required <= len(arguments) <= len(parameters), f"{name} takes {parameters}, not {arguments}"
    for parameter, value in zip(parameters, arguments, strict=False):
        kind = parameter["type"].removeprefix("optional ")
        plain = {"string": (str,), "boolean": (bool,), "integer": (int,), "number": (int, float)}
        if kind in plain:
            assert type(value) in plain[kind], f"{name}: {parameter} is {value!r}"
        elif kind != "identifier" and (kind, value) != ("ReaProject", 0):
            assert type(value).__name__ == kind, f"{name}: {parameter} is {value!r}"


@cache
def resolve_stubs():
    text = _text("fusionscript-stubs", "fusionscript.pyi")
    return text and {node.name: node for node in ast.parse(text).body if isinstance(node, ast.ClassDef)}


def _fits(annotation, value):
    name = ast.unparse(annotation).removeprefix("Optional[").removesuffix("]")
    plain = {"str": (str,), "bool": (bool,), "int": (int,), "float": (int, float)}
    if name in plain:
        return type(value) in plain[name]
    if name.startswith("List["):
        return isinstance(value, list) and all(_fits(annotation.slice, item) for item in value)
    if name in resolve_stubs() and isinstance(value, dict):
        return value.keys() <= {
            field.target.id for field in resolve_stubs()[name].body if isinstance(field, ast.AnnAssign)
        }
    return name not in resolve_stubs() or type(value).__name__ == name


def check_resolve_call(owner, name, arguments):
    if not resolve_stubs() or owner == "Fusion":
        return
    overloads = [
        node.args.args[1:] for node in resolve_stubs()[owner].body if getattr(node, "name", "") == name
    ]
    if overloads:
        assert any(
            len(parameters) == len(arguments)
            and all(_fits(p.annotation, value) for p, value in zip(parameters, arguments, strict=True))
            for parameters in overloads
        ), f"{owner}.{name} does not take {arguments}"
        return
    # The stubs stop at 21.0. pybmd wraps the later calls.
    module = re.sub(r"(?<!^)([A-Z])", r"_\1", owner).lower()
    call = re.search(rf"self\._{module}\.{name}\((.*)\)", _text("pybmd", f"{module}.py") or "")
    assert call, f"{owner} has no {name}"
    assert len(arguments) == len(list(filter(None, call[1].split(",")))), (
        f"{owner}.{name} does not take {arguments}"
    )
