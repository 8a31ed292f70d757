"""What a recording says about itself: its name and folders, a UCS category, and bext and iXML text."""

import re
from contextlib import suppress
from pathlib import Path

import soundfile
import wavinfo

from foleyd.daemon.language.meanings import thesaurus

_UCS_NAME = re.compile(r"([A-Z]{3,6})((?:[A-Z][a-z]+)*)(?:-[^_]*)?_([^_]*)_[^_]*_.*")
_WORD = re.compile(r"[A-Z]?[^\W\dA-Z_]+|[A-Z]+(?![a-z])")
_IXML_FIELDS = ("NOTE", "DESCRIPTION", "FXNAME", "CATEGORY", "SUBCATEGORY", "KEYWORDS")
_FILLER = {
    "audio",
    "default",
    "fx",
    "misc",
    "mono",
    "sample",
    "samples",
    "sfx",
    "sound",
    "sounds",
    "src",
    "stereo",
    "take",
    "wav",
}
_MOST_WORDS = 24


def words_in(text: str) -> list[str]:
    """Splits camelCase, and drops numbers, single letters and filler."""
    return [word for word in map(str.lower, _WORD.findall(text)) if len(word) > 1 and word not in _FILLER]


def _name(path: Path) -> str:
    if not (ucs := _UCS_NAME.fullmatch(path.stem)):
        return path.stem
    # The creator and the source say nothing of the sound.
    return " ".join([*(thesaurus()["ucs"].get(part, part) for part in ucs.group(1, 2)), ucs[3]])


def _tags(path: Path) -> str:
    texts = []
    # Recorders write all manner of broken chunks, and the name alone still describes the file.
    with suppress(Exception):
        info = wavinfo.WavInfoReader(path)
        # Field recorders fill the description with KEY=value settings.
        texts += [line for line in info.bext.description.splitlines() if "=" not in line] if info.bext else []
        if info.ixml:
            texts += [
                node.text or "" for node in info.ixml.parsed.iter() if str(node.tag).upper() in _IXML_FIELDS
            ]
    return " ".join(texts)


def describe(path: Path) -> str:
    """Raises `soundfile.LibsndfileError` or `ValueError` for a file that cannot be played."""
    with soundfile.SoundFile(path) as file:
        if not len(file.read(1)):
            raise ValueError("it holds no audio")
    tags = _tags(path) if path.suffix.lower() in (".wav", ".bwf") else ""
    return " ".join(list(dict.fromkeys(words_in(f"{_name(path)} {tags}")))[:_MOST_WORDS])
