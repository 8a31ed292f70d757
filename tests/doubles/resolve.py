"""Resolve's objects as its two script languages see them. Any misuse fails the test, even if it is caught."""

import time
import uuid

from lupa import luajit21

from doubles.resolve_objects import Resolve
from doubles.signatures import check_resolve_call

FREE_EDITION = """
io, require, package, ffi, debug, arg, python = nil
os = { getenv = os.getenv, time = os.time }
print = function() end
local globals = ...
-- `resolve` is found as a global, but not by rawget.
setmetatable(_G, { __index = globals })
"""


class Fusion:
    def __init__(self, path):
        self._path, self._values = path, {}

    def SetPrefs(self, key, value):
        self._values[key.rpartition(".")[2]] = value

    def SavePrefs(self):
        self._path.parent.mkdir(parents=True, exist_ok=True)
        entries = "".join(f'\t\t\t{key} = "{value}",\n' for key, value in self._values.items())
        self._path.write_text(f"{{\n\tGlobal = {{\n\t\tfoleyd = {{\n{entries}\t\t}}\n\t}}\n}}\n")


class Host:
    def __init__(self, fusion_folder, version=(21, 1, 0), rate=24.0):
        self.app, self.folder, self.misuses = Resolve(version, rate), fusion_folder, []
        self.meanwhile = []

    timeline = property(lambda self: self.app.project.timeline)

    def call(self, owner, name, arguments):
        try:
            check_resolve_call(type(owner).__name__, name, arguments)
            method = getattr(owner, name)
            assert name[0].isupper() and self.app.version >= getattr(method, "since", ())
            return method(*arguments)
        except Exception as misuse:
            self.misuses.append(f"{name}: {misuse!r}")
            raise

    def run(self, script, meanwhile=None):
        """Runs a menu script in LuaJIT as the free edition restricts it. Returns the note of a red marker."""
        timeline, self.meanwhile = self.timeline, [meanwhile] if meanwhile else []
        _Lua(self).run(self.folder / "Scripts/Utility/foleyd" / f"{script}.lua")
        assert self.misuses == []
        return next(
            (marker["note"] for marker in timeline.markers.values() if marker["color"] == "Red"), None
        )

    def python_api(self):
        return _Proxy(self, self.app)


class _Lua:
    def __init__(self, host):
        self._host = host
        self._lua = luajit21.LuaRuntime(attribute_handlers=(self._attribute, None))

    def run(self, path):
        bmd = {"wait": self._wait, "gettime": time.monotonic, "createuuid": lambda: str(uuid.uuid4())}
        fusion = Fusion(self._host.folder / "Profiles/Default/Fusion.prefs")
        self._lua.execute(
            FREE_EDITION, self._to_lua({"resolve": self._host.app, "fusion": fusion, "bmd": bmd})
        )
        self._lua.globals().dofile(str(path))

    def _wait(self, seconds):
        while self._host.meanwhile:
            self._host.meanwhile.pop()()
        time.sleep(seconds / 4)

    def _attribute(self, owner, name):
        if str(name).startswith("EXPORT_"):
            return getattr(owner, name)
        return lambda _, *arguments: self._to_lua(
            self._host.call(owner, name, list(map(self._from_lua, arguments)))
        )

    def _to_lua(self, value):
        if isinstance(value, list):
            return self._to_lua(dict(enumerate(value, 1), __flags=4194304))
        if isinstance(value, dict):
            return self._lua.table_from({key: self._to_lua(item) for key, item in value.items()})
        return value

    def _from_lua(self, value):
        if luajit21.lua_type(value) != "table":
            return value
        items = {key: self._from_lua(item) for key, item in value.items()}
        return [items[index + 1] for index in range(len(items))] if 1 in items else items


class _Proxy:
    """Has every attribute, as Resolve's Python objects do."""

    def __init__(self, host, target):
        self._host, self._target = host, target

    def __getattr__(self, name):
        if name.startswith("EXPORT_"):
            return getattr(self._target, name)
        return lambda *arguments: self._map(self._host.call(self._target, name, self._map(list(arguments))))

    def _map(self, value):
        match value:
            case list():
                return list(map(self._map, value))
            case dict():
                return {key: self._map(item) for key, item in value.items()}
            case _Proxy():
                return value._target
            case str() | int() | float() | None:
                return value
        return _Proxy(self._host, value)
