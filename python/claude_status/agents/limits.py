"""What tells a usage limit from any other failure."""

from __future__ import annotations

import re

SHORTEST_WAIT = 60.0  # seconds; a shorter wait is an ordinary retry


def is_named_in(message: str) -> bool:
    return bool(re.search(r"(?i)limit|quota|usage|capacity|too many requests", message))
