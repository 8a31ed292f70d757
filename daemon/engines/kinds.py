"""Kinds of sound: how loud each naturally is, which pass it is on, and how it fills time."""

from typing import Literal, NamedTuple

from foleyd.bridge.plan import Pass


class Kind(NamedTuple):
    shape: Literal["hit", "swell", "texture"]
    level_db: float  # peak, or RMS for a texture
    track: Pass
    # Seconds between contacts, for actions that repeat when the event is long enough to hold several.
    period: float = 0
    unevenness: float = 0.04

    def repeats_in(self, seconds: float) -> bool:
        return bool(self.period) and seconds >= max(2 * self.period, 0.9)


ANY_HIT, ANY_TEXTURE = Kind("hit", -12, "effects"), Kind("texture", -29, "effects")

KINDS = {
    "impact": Kind("hit", -12, "props"),
    "bounce": Kind("hit", -13, "props", 0.55),
    "knock": Kind("hit", -12, "props"),
    "chop": Kind("hit", -12, "props"),
    "crack": Kind("hit", -13, "props"),
    "pop": Kind("hit", -9, "props"),
    "shatter": Kind("hit", -9, "props"),
    "step": Kind("hit", -20, "feet", 0.55),
    "click": Kind("hit", -22, "props"),
    "tick": Kind("hit", -26, "props", 0.5, 0),
    "type": Kind("hit", -22, "props", 0.16, 0.45),
    "clap": Kind("hit", -13, "props", 0.4),
    "door": Kind("hit", -11, "props"),
    "bell": Kind("hit", -14, "effects"),
    "drip": Kind("hit", -22, "props", 0.7, 0.25),
    "splash": Kind("hit", -13, "props"),
    "explosion": Kind("hit", -5, "effects"),
    "gunshot": Kind("hit", -5, "effects"),
    "thunder": Kind("hit", -8, "effects"),
    "whoosh": Kind("swell", -16, "effects"),
    "scrape": Kind("texture", -32, "props"),
    "saw": Kind("texture", -28, "props"),
    "roll": Kind("texture", -32, "props"),
    "creak": Kind("texture", -32, "props"),
    "rustle": Kind("texture", -38, "cloth"),
    "jingle": Kind("texture", -34, "props"),
    "pour": Kind("texture", -31, "props"),
    "sizzle": Kind("texture", -34, "props"),
    "engine": Kind("texture", -28, "effects"),
    "rev": Kind("texture", -26, "effects"),
    "air": Kind("texture", -50, "ambience"),
    "stream": Kind("texture", -33, "ambience"),
    "rain": Kind("texture", -33, "ambience"),
    "wind": Kind("texture", -33, "ambience"),
    "waves": Kind("texture", -31, "ambience"),
    "fire": Kind("texture", -34, "ambience"),
}
