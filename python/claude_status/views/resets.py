"""The words for when a usage limit resets, in the local time of whoever reads them."""

from __future__ import annotations

import time

_DAYS_BY_NAME = 6  # a later weekday would be today's again


def reset_words(resets_at: float | None, now: float) -> str:
    """Such as `resets 15:30`, `resets Mon 09:00` or `resets Feb 1 09:00`. Empty with no limit."""
    if resets_at is None:
        return ""
    if resets_at <= now:
        return "limit has reset"
    try:
        # Rounded up, so that the limit is over at the minute that we name.
        then, today = time.localtime(-(-resets_at // 60) * 60), time.localtime(now)
    except (OverflowError, OSError, ValueError):
        return ""
    if then[:3] == today[:3]:
        day = ""
    elif resets_at - now < _DAYS_BY_NAME * 86400:
        day = time.strftime("%a ", then)
    else:
        day = f"{time.strftime('%b', then)} {then.tm_mday} "
    return f"resets {day}{time.strftime('%H:%M', then)}"
