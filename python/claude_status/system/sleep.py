"""Keeps the machine from sleeping. `ARGV` does so until its stdin closes, however we end."""

from __future__ import annotations

import os
import sys
from contextlib import suppress

# Newer versions of systemd would ask for a password, and older ones do not know the flag. Outside a
# local session, polkit lets a user hold off only the sleep that comes from being idle.
_INHIBIT = """
ask=--no-ask-password
systemd-inhibit $ask --version >/dev/null 2>&1 </dev/null || ask=
for what in idle:sleep idle; do
    systemd-inhibit $ask --what=$what --who=claude-status --why='Agents work or wait' cat && exit
done
"""
# caffeinate's -s holds only on mains power.
ARGV = ("caffeinate", "-s", "cat") if sys.platform == "darwin" else ("/bin/sh", "-c", _INHIBIT)
PROGRAM = "caffeinate" if sys.platform == "darwin" else "systemd-inhibit"
_SUPPLIES = "/sys/class/power_supply"


def is_on_battery() -> bool:
    """On Linux. A mouse's battery has the scope `Device`, and does not count."""
    drains = False
    with suppress(OSError):
        for supply in os.listdir(_SUPPLIES):
            if _read(supply, "scope") == "Device":
                continue
            if _read(supply, "type") in ("Battery", "UPS"):
                drains |= _read(supply, "status") == "Discharging"
            elif _read(supply, "online") not in ("", "0"):
                return False
    return drains


def _read(supply: str, name: str) -> str:
    with suppress(OSError), open(f"{_SUPPLIES}/{supply}/{name}") as stream:
        return stream.read().strip()
    return ""
