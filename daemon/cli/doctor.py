"""What `foleyd doctor` looks at. It changes nothing, but starts the daemon to see that it can."""

import importlib.util
import shutil
from collections.abc import Iterator
from importlib.metadata import version
from typing import Literal

from foleyd.bridge.client import Client
from foleyd.bridge.errors import FoleydError
from foleyd.bridge.home import Home
from foleyd.bridge.model import Model
from foleyd.bridge.protocol import Access
from foleyd.bridge.settings import Settings, read_settings
from foleyd.clients import install
from foleyd.daemon import hub
from foleyd.daemon.engines.stable_audio.setup import SETUP, weights_in


class Finding(Model):
    subject: str
    state: Literal["ok", "advice", "problem"]
    detail: str
    remedy: str = ""


class Checkup(Model):
    findings: tuple[Finding, ...]


def _ok(subject: str, detail: str) -> Finding:
    return Finding(subject=subject, state="ok", detail=detail)


def _advice(subject: str, detail: str, remedy: str) -> Finding:
    return Finding(subject=subject, state="advice", detail=detail, remedy=remedy)


def _problem(subject: str, detail: object, remedy: str) -> Finding:
    return Finding(subject=subject, state="problem", detail=str(detail), remedy=remedy)


def examine(client: Client) -> Checkup:
    findings = [_daemon(client), *map(_model, (hub.NAMING, hub.MEANINGS)), _gpu(), *_hosts(client.home)]
    try:
        settings = read_settings(client.home)
    except FoleydError as error:
        findings.append(_problem("settings", error, "Correct that file, or delete it for the defaults."))
    else:
        findings += [_library(client, settings), _stable_audio(settings), *_services(settings)]
    return Checkup(findings=tuple(findings))


def _daemon(client: Client) -> Finding:
    try:
        status = client.start()
    except (FoleydError, OSError) as error:
        return _problem(
            "daemon", error, f"Check that {client.home.folder} can be written, or set FOLEYD_HOME."
        )
    if status.version != version("foleyd"):
        return _problem("daemon", f"version {status.version} is still running", "Run `foleyd daemon stop`.")
    return _ok("daemon", f"version {status.version}, process {status.pid}, in {client.home.folder}")


def _model(model: hub.HubModel) -> Finding:
    if model.on_disk():
        return _ok("model", f"{model.name} is on disk")
    remedy = f"It is fetched on first use ({model.size}). Run `foleyd setup models` before going offline."
    return _advice("model", f"{model.name} is not on disk", remedy)


def _gpu() -> Finding:
    import torch

    if torch.cuda.is_available():
        return _ok("GPU", torch.cuda.get_device_name())
    if torch.backends.mps.is_available():
        return _ok("GPU", "Apple's")
    if shutil.which("nvidia-smi") and not torch.version.cuda:
        remedy = "Install a CUDA build, as https://pytorch.org/get-started describes."
        return _advice("GPU", "NVIDIA's driver is here, but torch is a CPU build", remedy)
    return _advice("GPU", "none", "Only Stable Audio is slow without one; `foleyd share` borrows another's.")


def _library(client: Client, settings: Settings) -> Finding:
    if not settings.library:
        return _advice("library", "none is chosen", "`foleyd library use DIR` puts your recordings first.")
    try:
        reply = client.library(settings.library)
    except FoleydError as error:
        return _problem(
            "library", error, "Connect it, or run `foleyd library use` with another folder or none."
        )
    detail = f"{reply.files} recordings in {settings.library}"
    if reply.skipped:
        return _advice(
            "library", f"{detail}, {len(reply.skipped)} skipped", "`foleyd library index` says why."
        )
    return _ok("library", detail)


def _stable_audio(settings: Settings) -> Finding:
    if not settings.stable_audio:
        return _advice(
            "Stable Audio", "not set up", f"{SETUP} adds the sounds that physical models cannot make."
        )
    try:
        weights_in(settings.stable_audio.folder)
    except FoleydError:
        return _problem(
            "Stable Audio", f"its weights are not in {settings.stable_audio.folder}", f"Run {SETUP}."
        )
    if not importlib.util.find_spec("stable_audio_tools"):
        return _problem("Stable Audio", "stable-audio-tools is not installed", f"Run {SETUP}.")
    return _ok("Stable Audio", settings.stable_audio.name)


def _services(settings: Settings) -> Iterator[Finding]:
    chosen = {settings.spotter, settings.director}
    if "gemini" in chosen and not Access.from_environment("gemini").key:
        yield _problem("Gemini", "it is chosen in the settings, but there is no key", "Set GEMINI_API_KEY.")
    if "open" in chosen and not (settings.open_model and settings.open_model_url):
        yield _problem("open model", "it is chosen, but not named", "Set open_model and open_model_url.")


def _hosts(home: Home) -> Iterator[Finding]:
    targets = install.installed(home).targets
    hosts: tuple[install.Target, ...] = ("reaper", "resolve")
    for host in hosts:
        remedy = f"Run `foleyd install {host}`."
        if host not in targets:
            yield _advice(host, "the scripts are not installed", remedy)
        elif not install.is_current(home, host, folder := targets[host].folder):
            yield _problem(host, f"the scripts in {folder} are missing or from another version", remedy)
        else:
            yield _ok(host, f"the scripts are in {folder}")
    if "resolve" in targets and "login" not in targets:
        yield _advice("resolve", "its scripts cannot start the daemon", "Run `foleyd install login`.")
