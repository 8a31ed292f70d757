"""Frame rates and sample counts."""

import re
from fractions import Fraction

SAMPLE_RATE = 48_000

# Times closer than this are the same time: hosts and files round to a sample.
SAME_TIME = 1.2 / SAMPLE_RATE


def exact_rate(rate: float | Fraction) -> Fraction:
    """The ratio that a rounded rate stands for: 23.976 and 23.98 are both 24000/1001."""
    for nominal in (24, 30, 48, 60, 120):
        pulled_down = Fraction(nominal * 1000, 1001)
        if abs(float(rate - pulled_down)) < 0.006:
            return pulled_down
    return Fraction(rate).limit_denominator(1001)


def frames_in(timecode: str, rate: float | Fraction) -> int:
    """Frames from midnight. A semicolon means drop-frame. Zero for text that is not a timecode."""
    if not (found := re.fullmatch(r"(\d\d):(\d\d):(\d\d)([:;])(\d{2,3})", timecode)):
        return 0
    minutes, nominal = int(found[1]) * 60 + int(found[2]), round(rate)
    dropped = nominal // 15 * (minutes - minutes // 10) if found[4] == ";" else 0
    return (minutes * 60 + int(found[3])) * nominal + int(found[5]) - dropped


def timecode_of(frame: int, rate: float | Fraction, drop_frame: bool) -> str:
    nominal = round(rate)
    if dropped := nominal // 15 * drop_frame:
        tens, rest = divmod(frame, nominal * 600 - 9 * dropped)
        frame += dropped * (9 * tens + max(rest - dropped, 0) // (nominal * 60 - dropped))
    seconds, frames = divmod(frame, nominal)
    return (
        f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{';' if dropped else ':'}{frames:02}"
    )


def samples(seconds: float) -> int:
    return round(seconds * SAMPLE_RATE)


def same_time(first: float, second: float) -> bool:
    return abs(first - second) <= SAME_TIME
