"""Finds when a usage limit resets, in the words with which an agent or its provider refuses.

An agent that tells the time as a number has its reader report that instead.
"""

from __future__ import annotations

import re
import time

from claude_status.agents.limits import SHORTEST_WAIT, is_named_in

# Few trackers ever meet a limit, so these are compiled on first use.
_LEAD = r"(?i)\b(?:resets?|try again|retry|wait)(?: at| on| in| after)? (?:about |~)?"
_AMOUNT = r"(\d{1,7}(?:\.\d+)?) ?(d|h|m(?!s|o|il)|s)[a-z]*"
_CLOCK = (
    r"(?:(?P<month>[a-z]{3})[a-z]* (?P<day>\d\d?)[a-z]*,? (?:(?P<year>\d{4}),? )?(?:at )?)?"
    r"(?P<hour>\d\d?)(?::(?P<minute>\d\d))? ?(?P<half>[ap])m\b"
    r"(?: \((?P<place>[\w/+-]+)\)| (?P<zone>(?-i:[A-Z]{2,5}(?:[+-]\d\d?(?::\d\d)?)?))\b)?"
)
_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_JUST_PAST = 3600  # a clock time is rounded down, and we may read it late


def reset_in(message: str, now: float, is_local: bool = True) -> float | None:
    """A clock time with no zone counts only from an agent on this machine."""
    message = " ".join(message[:2000].split())
    if not is_named_in(message):
        return None
    if found := re.search(rf"{_LEAD}((?:{_AMOUNT},? ?(?:and )?)+)", message):
        amounts = re.findall(_AMOUNT, found[1].lower())
        wait = sum(float(number) * _UNITS[unit] for number, unit in amounts)
        return now + wait if wait >= SHORTEST_WAIT else None
    found = re.search(_LEAD + _CLOCK, message)
    try:
        return _clock_time(found, now, is_local) if found else None
    except (ValueError, LookupError, OSError, OverflowError):  # no such day, or no such zone
        return None


def _clock_time(found: re.Match[str], now: float, is_local: bool) -> float | None:
    """The first moment from now on that fits."""
    from datetime import datetime, timedelta, timezone, tzinfo  # 0.4 MB

    zone: tzinfo | None = None
    name = found["place"] or found["zone"]
    if offset := re.fullmatch(r"(?:GMT|UTC)(?:([+-])(\d+):?(\d*))?", name or ""):
        minutes = int(offset[2] or 0) * 60 + int(offset[3] or 0)
        zone = timezone(timedelta(minutes=-minutes if offset[1] == "-" else minutes))
    elif found["place"]:
        from zoneinfo import ZoneInfo

        zone = ZoneInfo(name)
    elif not (name in time.tzname if name else is_local):
        return None
    hour = int(found["hour"]) % 12 + 12 * (found["half"].lower() == "p")
    then = datetime.fromtimestamp(now - _JUST_PAST, zone)
    then = then.replace(hour=hour, minute=int(found["minute"] or 0), second=0, microsecond=0)
    if found["month"]:
        month = _MONTHS.index(found["month"].lower()) + 1
        year = int(found["year"] or then.year + (month < then.month))
        then = then.replace(year, month, int(found["day"]))
    elif then.timestamp() < now - _JUST_PAST:
        then += timedelta(days=1)
    return then.timestamp()
