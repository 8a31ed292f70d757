"""Frame rates and sample counts."""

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


def samples(seconds: float) -> int:
    return round(seconds * SAMPLE_RATE)


def same_time(first: float, second: float) -> bool:
    return abs(first - second) <= SAME_TIME
