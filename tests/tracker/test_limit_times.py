"""The time of a reset, in the words of agents and their providers."""

from datetime import datetime

import pytest

from claude_status.tracker.limit_times import reset_in


def at(text):
    return datetime.fromisoformat(f"{text}+00:00").timestamp()


NOW = at("2026-12-30 17:00")  # noon in New York


pytestmark = pytest.mark.usefixtures("in_new_york")


@pytest.mark.parametrize(
    ("message", "resets"),
    [
        ("You've hit your 5-hour limit · resets 8:09pm (UTC)", "2026-12-30 20:09"),
        ("You've hit your limit · resets 3am (Asia/Tokyo)", "2026-12-30 18:00"),
        ("You've hit your weekly limit · resets Jan 2, 9am (Europe/Berlin)", "2027-01-02 08:00"),
        ("You’ve hit your usage limit. Try again at 5:15 PM.", "2026-12-30 22:15"),
        ("You’ve hit your usage limit. Try again at 12:10 AM.", "2026-12-31 05:10"),
        ("You’ve hit your usage limit. Try again at 12:00 PM.", "2026-12-30 17:00"),
        ("Usage limit. Buy credits or try again at Jul 6th, 2027 8:15 PM.", "2027-07-07 00:15"),
        ("Usage limit reached for pro. Access resets at 2:30\u202fPM EST.", "2026-12-30 19:30"),
        ("Usage limit reached for pro.\nAccess resets at 1:00 AM GMT+5:30.", "2026-12-30 19:30"),
        ("You have exhausted your capacity. It will reset after 2h3m0s.", "2026-12-30 19:03"),
        ("Weekly usage limit reached. It will reset in 1 day 3 hours.", "2026-12-31 20:00"),
        ("Sorry, you've hit a rate limit. Please try again in 51 hours.", "2027-01-01 20:00"),
        ("You have hit your usage limit (plus plan). Try again in ~45 min.", "2026-12-30 17:45"),
        ("You were rate-limited. Please wait 1 hour and 30 minutes.", "2026-12-30 18:30"),
    ],
)
def test_a_reset_is_read_from_a_refusal(message, resets):
    assert reset_in(message, NOW) == at(resets)


@pytest.mark.parametrize(
    "message",
    [
        "Rate limit reached. Please try again in 20s.",
        "Rate limit reached. Please try again in 120ms.",
        "Your quota resets in 1 month.",
        "The server is down. Try again in 2 hours.",
        "You've hit your usage limit. Try again later.",
        "You've hit your limit · resets 3pm (Nowhere/Land)",
        "You've hit your limit · resets 3pm (/etc/passwd)",
        "Usage limit reached. Access resets at 2:30 PM PST.",
        "Usage limit. Try again at Feb 31st, 2027 8:15 PM.",
    ],
)
def test_no_time_is_guessed(message):
    assert reset_in(message, NOW) is None


def test_a_clock_time_from_another_machine_needs_its_zone():
    assert reset_in("Usage limit. Try again at 5:15 PM.", NOW, is_local=False) is None
    assert reset_in("Usage limit, resets 8pm (UTC)", NOW, is_local=False) == at("2026-12-30 20:00")
