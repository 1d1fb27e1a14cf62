"""How a prompt is cut into pastes for Claude Code."""

import re

from hypothesis import given
from hypothesis import strategies as st

from claude_status.answering.pastes import keystrokes
from support.readers import Agent


def pastes_for(version, rows, text):
    reader = Agent("claude").reader
    reader.version = version
    keys = keystrokes(reader.controls(), rows, text)
    assert re.sub(r"\x1b\[20[01]~", "", keys) == text
    return re.findall(r"(?s)\x1b\[200~(.*?)\x1b\[201~", keys)


PIECES = st.lists(st.sampled_from(["a", "!", "\n", " ", "b.png", "\\"]), min_size=1, max_size=40)


@given(PIECES, st.integers(1, 30), st.integers(6, 50))
def test_they_are_small_enough_to_count_as_the_users_own_words(pieces, times, rows):
    for paste in pastes_for("2.1.358", rows, "".join(["x", *pieces, "x"]) * times):
        assert 0 < len(paste) <= 700
        assert paste.count("\n") <= max(0, min(2, rows - 10))
        assert not re.search(r"(?m)\.png *$", paste)


@given(PIECES, st.integers(1, 900), st.integers(6, 50), st.sampled_from(["2.1.220", ""]))
def test_an_older_claude_gets_no_newline_key_and_no_paste_that_it_would_run(
    pieces, times, rows, version
):
    text = "x" + "".join(pieces) * times
    pastes = pastes_for(version, rows, text)
    assert "".join(pastes) == text
    assert not any(paste.startswith("!") for paste in pastes)
