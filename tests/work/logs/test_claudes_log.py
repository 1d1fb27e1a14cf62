"""Claude Code's transcript, in the shapes that 2.1.358 and 2.1.220 write."""

import pytest

from claude_status.core.work import Edit, Replacement
from claude_status.work import logs
from support.transcripts import START, Transcript, said, stamp


@pytest.mark.parametrize(
    ("content", "members"),
    [
        ("The summary", {"isCompactSummary": True}),
        ("Stop hook feedback", {"isMeta": True}),
        ("A subagent's task", {"isSidechain": True}),
        ("It has ended", {"origin": {"kind": "task-notification"}}),
        ("<task-notification>\n<task-id>", {}),
        ('<teammate-message teammate_id="ann">Hello', {}),
        ("<command-name>/model</command-name>", {}),
        ("<local-command-stdout>Set</local-command-stdout>", {}),
        ("<bash-stdout>out</bash-stdout>", {}),
        ([{"type": "text", "text": "[Request interrupted by user]"}], {}),
        ([{"type": "text", "text": "x" * 3000}, {"type": "tool_result", "content": "x"}], {}),
    ],
)
def test_what_the_user_did_not_type_is_no_prompt(log, claude, content, members):
    log.turn("a").add("user", content, **members).says("More")
    assert said(claude) == [("Do a", "Did a\n\nMore")]
    assert logs.last_prompt_at(claude) == START + 1


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        (
            "<command-message>fix</command-message>\n<command-name>/fix</command-name>\n"
            "<command-args>the bug</command-args>",
            "/fix the bug",
        ),
        ("<bash-input>ls</bash-input>", "!ls"),
        ('Read\n<pasted_content id="1">\nthis\n</pasted_content id="1">', "Read\nthis"),
        ('What is {"type":"tool_result"}?', 'What is {"type":"tool_result"}?'),
        ([{"type": "image", "source": {}}], "[image]"),
    ],
)
def test_a_prompt_reads_as_it_was_typed(log, claude, content, shown):
    log.add("user", content).says("Done")
    assert said(claude) == [(shown, "Done")]


def test_a_command_with_no_reply_is_no_turn(log, claude):
    log.turn("a").add("user", "/compact").add("user", "<bash-input>ls</bash-input>")
    assert said(claude) == [("Do a", "Did a")]


def test_only_the_agents_own_words_are_its_reply(log, claude):
    log.prompt("Do a").add("assistant", [{"type": "thinking", "thinking": "Hm"}]).says("First")
    log.call("output").says("Aside", isSidechain=True).says("API Error", isApiErrorMessage=True)
    log.says("    code")
    assert said(claude) == [("Do a", "First\n\n    code")]


def test_a_queued_prompt_counts_once_it_has_entered(log, claude):
    log.turn("a").add("queue-operation", operation="enqueue", content="Do b")
    assert said(claude) == [("Do a", "Did a")]
    queued = {"type": "queued_command", "prompt": "Do b", "commandMode": "prompt"}
    log.add("attachment", attachment=queued)
    log.add("attachment", attachment={**queued, "commandMode": "task-notification"}).says("Did b")
    assert said(claude) == [("Do a", "Did a"), ("Do b", "Did b")]


def test_rewound_turns_are_gone_and_their_edits_are_not(log, claude):
    kept = log.turn("a").call().leaf
    log.turn("b").edit("/a", "x", "y").turn("c").add("last-prompt", leafUuid=kept)
    log.prompt("Do d", parentUuid=kept)
    assert said(claude) == [("Do a", "Did a"), ("Do d", "")]
    log.prompt("Do e", parentUuid=None, turnPosition={"promptIndex": 1})
    assert said(claude) == [("Do e", "")]
    assert len(logs.edits(claude, 0)) == 1


def test_a_first_prompt_may_be_logged_after_its_first_words(log, claude):
    log.says("At once", timestamp=stamp(2.2)).prompt("Do a", parentUuid=None).says("Did a")
    assert said(claude) == [("Do a", "At once\n\nDid a")]


def test_words_before_any_prompt_are_a_turn(log, claude):
    log.add("user", "<teammate-message from='lead'>Go").says("Gone").turn("a")
    assert said(claude) == [("", "Gone"), ("Do a", "Did a")]


def hunk(start, *lines):
    counts = [sum(line[0] != other for line in lines) for other in "+-"]
    return {"oldStart": start, "oldLines": counts[0], "newLines": counts[1], "lines": lines}


@pytest.mark.parametrize(
    ("arguments", "after", "replacement"),
    [
        (("\tb", "\t$&", "a\n\tb\n"), "a\n\t$&\n", ("\tb", "\t$&", 2)),
        (("b", "", "a\nb\nc\n"), "a\nc\n", ("b\n", "", 2)),
        (("b", "", "abc\n"), "ac\n", ("b", "", 1)),
        (("\tb", "\tB", None, [hunk(70, " a", "-  b", "+  B")]), None, ("\tb", "\tB", 71)),
        (("\tb", "", None, [hunk(70, " a", "-  b")]), None, ("\tb\n", "", 71)),
        (("“b”", '"c"', "“b”\n", [hunk(1, "-“b”", "+“c”")]), None, None),
        (("gone", "new", "a\n"), None, None),
    ],
)
def test_an_edit_is_exact_or_has_no_text(log, claude, arguments, after, replacement):
    log.edit("/a", *arguments)
    replacements = (Replacement(*replacement),) if replacement else ()
    assert logs.edits(claude, 0) == [Edit(START + 2, "/a", arguments[2], after, replacements)]


def test_writes_failures_and_subagents(log, claude):
    write = {"filePath": "/a", "content": "new", "structuredPatch": []}
    log.call(result={**write, "type": "create", "originalFile": None})
    log.call(result='Error: "structuredPatch"').call(result={"file": {"filePath": "/read"}})
    log.call(result={"notebook_path": "/n", "original_file": "1", "updated_file": "2"})
    side = Transcript(log.path.with_suffix("") / "subagents/workflows/w/agent-1.jsonl")
    side.call(result={**write, "type": "create"})  # a fork has a copy of its parent's calls
    side.call(result={**write, "type": "update", "originalFile": "old"}).close()
    assert logs.edits(claude, 0) == [
        Edit(START + 2, "/a", after="new", creates=True),
        Edit(START + 4, "/a", "old", "new"),
        Edit(START + 8, "/n", "1", "2"),
    ]
