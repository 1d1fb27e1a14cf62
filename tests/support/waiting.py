"""Waiting on conditions. The deadline is generous, because speed is the benchmark's business."""

import time

DEADLINE = 20.0
POLL = 0.02
_LONGEST_PAUSE = 0.08


def wait_for(condition, describe=lambda: "", timeout=DEADLINE):
    """Return the condition's first true value."""
    deadline = time.monotonic() + timeout
    pause = POLL / 4
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {timeout} s\n{describe()}"
        time.sleep(pause)
        # Most conditions start a process, which takes the core from the work that they wait for.
        pause = min(pause * 1.5, _LONGEST_PAUSE)
    return value


def wait_equal(read, expected, describe=lambda: "", timeout=DEADLINE):
    wait_for(
        lambda: read() == expected, lambda: f"{read()!r} != {expected!r}\n{describe()}", timeout
    )
