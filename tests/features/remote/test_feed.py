"""Whatever a host sends, we get clean rows or a refusal."""

import json
import re
import shlex
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claude_status.core import board
from claude_status.core.board import Row
from claude_status.core.states import State
from claude_status.features.alerts import delivery
from claude_status.features.alerts import policy as alerts
from claude_status.features.remote import feed, link
from claude_status.system import ssh

GOOD = Row(
    *("claude:7%1", "claude", State.QUESTION, "permission", "make", 5.5, "%1", "api", "main"),
    *("/src", "uuid", None, 7, "/tmp/tmux-0/default", "@1", 1, False, True),
)
TEXT = st.text() | st.text("\x1b\x07\x9c\n\ud800\u202e'\\!;$/%@#1a") | st.just("界" * 5000)
ATOMS = st.none() | st.booleans() | st.integers() | st.floats() | TEXT | st.sampled_from(State)
VALUES = st.recursive(
    ATOMS, lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner), max_leaves=4
)
ENTRIES = st.dictionaries(st.sampled_from(Row._fields), VALUES, max_size=5).map(
    lambda changes: {**GOOD._asdict(), **changes}
)


def line(*entries):
    return json.dumps({"version": 1, "agents": entries}).encode()


def test_a_real_row_arrives_whole():
    message = {"version": board.VERSION, "agents": [GOOD._asdict()]}
    rows = feed.parse("box", json.dumps(message).encode())
    assert rows == [GOOD._replace(id="box/claude:7%1", host="box")]


@pytest.mark.parametrize(
    ("members", "is_private"),
    [
        ({"title": "use hunter2"}, True),
        ({"title": "use hunter2", "title_is_private": None}, True),
        ({"title": "Fix login", "title_is_private": False}, False),
        ({"title": None}, False),
    ],
)
def test_a_title_is_private_unless_its_host_says_otherwise(members, is_private):
    """An older host does not send `title_is_private`."""
    entry = GOOD._asdict()
    del entry["title_is_private"]
    [row] = feed.parse("box", line({**entry, **members}))
    assert (row.title, row.title_is_private) == (members["title"], is_private)


def test_a_hosts_own_remote_rows_are_dropped():
    assert feed.parse("box", line(GOOD._replace(host="third")._asdict())) == []


@given(st.lists(ENTRIES | VALUES, max_size=4))
def test_any_row_is_safe_to_show_sort_and_jump_to(entries):
    rows = board.by_urgency(feed.parse("box", line(*entries)))
    assert len({row.id for row in rows}) == len(rows)
    for row in rows:
        assert row.host == "box"
        json.dumps(row, allow_nan=False)
        for text in (value for value in row if isinstance(value, str)):
            assert len(text.encode()) <= 1200
            assert not re.search("[\x00-\x1f\x7f-\x9f\u202e]", text)
        assert len(delivery.event_json([alerts.Alert("died", row)])) < 16384
        if row.pane and row.socket:
            command = ssh.attach(row)[-1]
            assert shlex.split(command)[3:] == ["sh", row.socket, row.pane]
            assert not re.search(r"[\\!\n]", command)


@given(st.binary() | VALUES.map(lambda value: json.dumps(value).encode()))
def test_any_bytes_give_rows_or_a_refusal(data):
    with suppress(feed.BadFeed):
        assert feed.parse("box", data) == []


@pytest.mark.parametrize(
    "data",
    [b"[" * 1_000_000, b"9" * 2_000_000, line(*[{}] * 2001), b'{"version": 1, "agents": 3}'],
    ids=["deep", "long number", "many", "no list"],
)
def test_refused(data):
    with pytest.raises(feed.BadFeed):
        feed.parse("box", data)


def test_host_names():
    assert all(map(ssh.is_host, ["box", "me@box.example", "10.0.0.1", "fe80::1"]))
    assert not any(map(ssh.is_host, ["", "-oProxyCommand=x", "me@-x", "a`b`", "a/b", "a\n"]))


def test_back_off():
    assert [link.pause_after(n) for n in (1, 2, 3, 7, 10**6)] == [1, 2, 4, 60, 60]
