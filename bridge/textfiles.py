"""Reading the text files that users give."""

from pathlib import Path

from foleyd.bridge.errors import Refused

LARGEST_TEXT_FILE = 512 << 20


def check_file(path: Path, largest: float = float("inf")) -> None:
    if not path.is_file():
        raise Refused(f"{path} is not a file" if path.exists() else f"{path} does not exist")
    if not (size := path.stat().st_size):
        raise Refused(f"{path} is empty")
    if size > largest:
        raise Refused(f"{path} is larger than the limit of {largest / 2**20:.0f} MiB")


def read_text(path: Path) -> str:
    check_file(path, LARGEST_TEXT_FILE)
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise Refused(f"{path} is not UTF-8 text (at byte {error.start}); save it as UTF-8") from None
