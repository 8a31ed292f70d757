"""Models from the Hugging Face hub, which is asked only for what is not already on disk."""

import io
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from foleyd.bridge.errors import FoleydError
from foleyd.daemon.progress import Report, unreported


class HubModel(NamedTuple):
    name: str
    files: tuple[str, ...]  # the last is at the top of the repository
    size: str

    def _fetch(self, **options: Any) -> Path:
        from huggingface_hub import hf_hub_download

        return [Path(hf_hub_download(self.name, file, **options)) for file in self.files][-1].parent

    def on_disk(self) -> Path | None:
        with suppress(OSError):
            return self._fetch(local_files_only=True)
        return None

    def folder(self, report: Report = unreported) -> Path:
        if found := self.on_disk():
            return found
        from tqdm import tqdm

        report(stage := f"Downloading {self.name} ({self.size}, once)", 0)

        class Reporting(tqdm):  # type: ignore[misc]
            def __init__(self, *arguments: Any, **options: Any) -> None:
                super().__init__(*arguments, **options | {"disable": False, "file": io.StringIO()})

            def update(self, n: float = 1) -> None:
                self.n += n
                report(stage, self.n / (self.total or float("inf")))

        try:
            return self._fetch(tqdm_class=Reporting)
        except OSError as error:
            raise FoleydError(f"the model {self.name} could not be downloaded: {error}") from error


NAMING = HubModel("google/siglip2-base-patch16-224", ("model.safetensors", "config.json"), "1.5 GB")
MEANINGS = HubModel("Xenova/all-MiniLM-L6-v2", ("onnx/model.onnx", "tokenizer.json"), "90 MB")
