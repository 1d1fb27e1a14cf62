"""Lengths of time, as people type them."""

from __future__ import annotations

import argparse
import re

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_PART = r"([0-9]{1,6}(?:\.[0-9]{1,6})?)([smhd])"


def duration(text: str) -> float:
    """Seconds, from text such as `90s`, `1.5h` or `1h30m`. A bare number is minutes."""
    spelt = text.strip().lower()
    spelt += "m" if spelt.replace(".", "", 1).isdecimal() else ""
    if not re.fullmatch(f"(?:{_PART}){{1,4}}", spelt):
        raise argparse.ArgumentTypeError(f"{text[:40]!r} is no time such as 90s, 30m, 2h or 1d")
    return sum(float(number) * _SECONDS[unit] for number, unit in re.findall(_PART, spelt))
