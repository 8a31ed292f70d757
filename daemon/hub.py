"""Models from the Hugging Face hub, which is asked only for what is not already on disk."""

from contextlib import suppress
from pathlib import Path

from foleyd.bridge.errors import FoleydError
from foleyd.daemon.progress import Report


def model_folder(name: str, files: list[str], size: str, report: Report) -> Path:
    from huggingface_hub import hf_hub_download

    def fetch(local_only: bool) -> Path:
        paths = [Path(hf_hub_download(name, file, local_files_only=local_only)) for file in files]
        return paths[0].parents[files[0].count("/")]

    with suppress(OSError):
        return fetch(local_only=True)
    report(f"Downloading {name} ({size}, once)", 0)
    try:
        return fetch(local_only=False)
    except OSError as error:
        raise FoleydError(f"the model {name} could not be downloaded: {error}") from error
