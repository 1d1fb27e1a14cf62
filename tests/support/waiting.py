"""Waiting on conditions. The deadline is generous, because speed is the benchmark's business."""

import time

DEADLINE = 20.0
POLL = 0.02


def wait_for(condition, describe=lambda: "", timeout=DEADLINE):
    """Return the condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {timeout} s\n{describe()}"
        time.sleep(POLL)
    return value


def wait_equal(read, expected, describe=lambda: "", timeout=DEADLINE):
    wait_for(
        lambda: read() == expected, lambda: f"{read()!r} != {expected!r}\n{describe()}", timeout
    )
