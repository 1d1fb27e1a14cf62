"""Whatever arrives, the parsers answer and never raise."""

import json
import os

from hypothesis import given
from hypothesis import strategies as st

from claude_status.system import followed_files
from claude_status.tmux import gateway, wiring
from claude_status.tracker import inbox
from support.played_agent import PlayedAgent

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=6,
)
payloads = st.dictionaries(st.text("abc_", min_size=1), values, max_size=5)


@given(payloads, st.integers(0, 200), st.sampled_from([None, 2]))
def test_a_payload_cut_short_keeps_its_whole_members(payload, cut, indent):
    text = json.dumps(payload, indent=indent).encode()
    assert inbox.parse_payload(text) == payload
    kept = list(inbox.parse_payload(text[:cut]).items())[:-1]  # the last may be a cut number
    assert kept == list(payload.items())[: len(kept)]


@given(st.binary(), st.binary())
def test_any_bytes_in_the_inbox(head, body):
    assert inbox.parse(head + b"\0format=x\0", body, 0) is None
    later = inbox.parse(head + b"\0format=2\0agent=x\0root=/newer\0", body, 0)
    assert (later.root, later.agent, later.payload) == ("/newer", "", {})
    message = inbox.parse(head + b"\0format=1\0agent=x\0", body, 0)
    assert message.agent == "x"
    assert isinstance(message.payload, dict)


def test_a_payload_nested_too_deep():
    assert inbox.parse_payload(b'{"a": 1, "b": ' + b"[" * 100_000) == {"a": 1}


def test_a_bad_slot_does_not_stop_the_others(machine):
    agent = PlayedAgent.in_pane(machine).prompt()
    for slot, head in enumerate([b"", b"\0end\0", b"format=1\0agent=tmux\0event=next\0end\0"]):
        (machine.home / f"inbox/x{slot}.body").write_bytes(b"\xff")
        (machine.home / f"inbox/x{slot}.head").write_bytes(head)
    assert agent.finish().state == "done"


def test_an_unfinished_slot_is_freed_by_time_awake_not_by_its_age(tmp_path, monkeypatch):
    body, box = tmp_path / "1.body", inbox.Inbox(str(tmp_path), -1)
    body.touch()
    os.utime(body, (0, 0))
    for awake, kept in ((0, True), (5, True), (60, False)):
        monkeypatch.setattr(inbox.time, "monotonic", lambda awake=awake: awake)
        box.sweep()
        assert body.exists() == kept


def test_a_log_is_read_from_its_end_in_whole_lines(tmp_path):
    log, tail = tmp_path / "log", followed_files.LogTail()
    log.write_text('{"old": 1}\n')
    assert tail.poll(str(log), ()) == []
    for added, entries in [
        ('{"a": 1}\n{"b"', [{"a": 1}]),
        (": 2}\n[]\n" + "x" * 3 * followed_files.MAX_READ + '\n{"c": 3}\n', [{"b": 2}, {"c": 3}]),
    ]:
        with log.open("a") as stream:
            stream.write(added)
        assert tail.poll(str(log), ()) == entries


@given(st.text())
def test_any_text_in_a_tmux_record(text):
    output = gateway.record_format("pane", [text, "x"]) + "\n"
    assert gateway.records(output, "pane") == [[text, "x"]]
    assert wiring.Survey(text.replace("@", "")).settings.invalid == {}


def test_any_option_value_is_read_back_from_tmux(sandbox):
    server = sandbox.tmux(load=False)
    texts = [
        "a b",
        "'",
        '"',
        "\\",
        "~x",
        "$HOME",
        "#{x}",
        "a;",
        "é✅",
        "a\tb\nc",
        "%",
        "{}",
        " ",
        "",
    ]
    tmux = gateway.Tmux(str(server.socket), server.pid)
    tmux.run(*(["set", "-g", f"@claude_{number}", text] for number, text in enumerate(texts)))
    read = wiring.Survey(tmux.run(*wiring.SURVEY)).options
    assert [read[f"@claude_{number}"] for number in range(len(texts))] == texts
