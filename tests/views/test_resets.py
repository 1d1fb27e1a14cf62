from datetime import datetime

import pytest

from claude_status.views.resets import reset_words

pytestmark = pytest.mark.usefixtures("in_new_york")


def at(text):
    return datetime.fromisoformat(text).timestamp()


@pytest.mark.parametrize(
    ("resets", "words"),
    [
        ("2027-01-02 20:30:00+00:00", "resets 15:30"),
        ("2027-01-02 20:30:01+00:00", "resets 15:31"),
        ("2027-01-03 04:00:00+00:00", "resets 23:00"),
        ("2027-01-03 04:59:30+00:00", "resets Sun 00:00"),
        ("2027-01-04 14:00:00+00:00", "resets Mon 09:00"),
        ("2027-01-09 14:00:00+00:00", "resets Jan 9 09:00"),
        ("2027-01-02 16:00:00+00:00", "limit has reset"),
    ],
)
def test_a_reset_is_told_in_local_time_with_its_day_if_that_is_not_today(resets, words):
    assert reset_words(at(resets), at("2027-01-02 17:00:00+00:00")) == words


@pytest.mark.parametrize("resets_at", [None, 1e300, float("inf"), float("nan")])
def test_what_is_no_time_has_no_words(resets_at):
    assert reset_words(resets_at, 1000.0) == ""
