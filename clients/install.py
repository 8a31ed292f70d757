"""Putting the hosts' scripts where each host looks for them, and taking them away again."""

import os
import plistlib
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import Field

from foleyd.bridge.errors import Refused
from foleyd.bridge.home import Home
from foleyd.bridge.launch import daemon_command
from foleyd.bridge.lua_data import to_lua
from foleyd.bridge.model import Model

Target = Literal["reaper", "resolve", "login"]

_HERE = Path(__file__).parent
_LIBRARY_MARK = '"@FOLEYD_LIBRARY@"'
_NEXT_STEPS = {
    "reaper": "In REAPER, choose Actions > Show action list > New action > Load ReaScript, load "
    '"foleyd - Register actions.lua" from {folder}/Scripts/foleyd, and run it once.',
    "resolve": "They are under Workspace > Scripts > foleyd. Resolve's free edition cannot start "
    "the daemon: run `foleyd install login` to have it started at login, or `foleyd daemon start` each time.",
    "login": "The daemon will start at your next login.",
}


class Installation(Model):
    folder: Path
    files: tuple[Path, ...]


class Installed(Model):
    targets: dict[Target, Installation] = Field(default_factory=dict)

    def preferences_files(self) -> list[Path]:
        """Where Resolve's scripts leave their requests."""
        if not (resolve := self.targets.get("resolve")):
            return []
        profiles = resolve.folder / "Profiles"
        return list({profiles / "Default" / "Fusion.prefs", *profiles.glob("*/Fusion.prefs")})


class Done(Model):
    files: tuple[Path, ...]
    message: str


def installed(home: Home) -> Installed:
    path = home.installed_file
    return Installed.model_validate_json(path.read_bytes()) if path.exists() else Installed()


def usual_folder(target: Target, system: str) -> Path:
    user = Path.home()
    if system == "win32":
        roaming = Path(os.environ.get("APPDATA", user / "AppData/Roaming"))
        return (
            roaming
            / {
                "reaper": "REAPER",
                "resolve": "Blackmagic Design/DaVinci Resolve/Support/Fusion",
                "login": "Microsoft/Windows/Start Menu/Programs/Startup",
            }[target]
        )
    if system == "darwin":
        return (
            user
            / "Library"
            / {
                "reaper": "Application Support/REAPER",
                "resolve": "Application Support/Blackmagic Design/DaVinci Resolve/Fusion",
                "login": "LaunchAgents",
            }[target]
        )
    return (
        user
        / {
            "reaper": ".config/REAPER",
            "resolve": ".local/share/DaVinciResolve/Fusion",
            "login": ".config/autostart",
        }[target]
    )


def _scripts(home: Home, host: str, actions: Path, library: Path) -> dict[Path, bytes]:
    settings = {"mailbox": str(home.mailbox), "command": subprocess.list2cmdline(daemon_command(home))}
    source = _HERE / host / "foleyd"
    files = {library / "settings.lua": f"return {to_lua(settings)}\n".encode()}
    for script in (*(_HERE / "lua").glob("*.lua"), *(source / "lib").glob("*.lua")):
        files[library / script.name] = script.read_bytes()
    for script in source.glob("*.lua"):
        # A script in Resolve's free edition has no way to learn where it is.
        files[actions / script.name] = (
            script.read_text("utf-8").replace(_LIBRARY_MARK, to_lua(f"{library}/")).encode()
        )
    return files


def login_item(home: Home, folder: Path, system: str) -> dict[Path, bytes]:
    command = daemon_command(home)
    if system == "darwin":
        agent = {"Label": "foleyd.daemon", "ProgramArguments": command, "RunAtLoad": True}
        return {folder / "foleyd.daemon.plist": plistlib.dumps(agent)}
    if system == "win32":
        line = subprocess.list2cmdline([command[0].replace("python.exe", "pythonw.exe"), *command[1:]])
        return {
            folder / "foleyd.cmd": f'@chcp 65001 >nul\r\n@start "" {line.replace("%", "%%")}\r\n'.encode()
        }
    # The desktop entry format unescapes twice: once as a string, once as a command.
    escapes = str.maketrans({"\\": "\\\\\\\\", "%": "%%"} | {mark: f"\\\\{mark}" for mark in '"`$'})
    line = " ".join(f'"{word.translate(escapes)}"' for word in command)
    return {
        folder / "foleyd.desktop": f"[Desktop Entry]\nType=Application\nName=foleyd\nExec={line}\n".encode()
    }


def _files(home: Home, target: Target, folder: Path) -> dict[Path, bytes]:
    if target == "reaper":
        return _scripts(home, target, folder / "Scripts/foleyd", folder / "Scripts/foleyd/lib")
    if target == "resolve":
        # Anything under Scripts would be listed in the menu.
        return _scripts(home, target, folder / "Scripts/Utility/foleyd", folder / "Modules/Lua/foleyd")
    return login_item(home, folder, sys.platform)


def is_current(home: Home, target: Target, folder: Path) -> bool:
    files = _files(home, target, folder)
    return all(path.is_file() and path.read_bytes() == content for path, content in files.items())


def install(home: Home, target: Target, folder: Path | None = None) -> Done:
    if folder and not folder.is_dir():
        raise Refused(f"{folder} is not a folder")
    folder = (folder or usual_folder(target, sys.platform)).absolute()
    files = _files(home, target, folder)
    home.create()
    remove(home, target)
    _record(home, installed(home).targets | {target: Installation(folder=folder, files=tuple(files))})
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return Done(
        files=tuple(files), message=f"Installed in {folder}. {_NEXT_STEPS[target].format(folder=folder)}"
    )


def remove(home: Home, target: Target) -> Done:
    targets = installed(home).targets
    if not (installation := targets.pop(target, None)):
        return Done(files=(), message="It was not installed.")
    for path in installation.files:
        path.unlink(missing_ok=True)
    for folder in sorted({path.parent for path in installation.files} - {installation.folder}, reverse=True):
        with suppress(OSError):
            folder.rmdir()
    _record(home, targets)
    return Done(files=installation.files, message=f"Removed from {installation.folder}.")


def _record(home: Home, targets: dict[Target, Installation]) -> None:
    home.installed_file.write_text(Installed(targets=targets).model_dump_json(), "utf-8")
