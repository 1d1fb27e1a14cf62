"""What holds for any agent's log: finding it, damage, pages and limits."""

import json
import os
import subprocess
import sys

import pytest

from claude_status.agents import built_in
from claude_status.agents.log_format import hunks
from claude_status.core import typed_json
from claude_status.core.errors import UserError
from claude_status.core.work import Edit, Replacement, Turn, Turns
from claude_status.work import logs
from claude_status.work.logs import backwards, pages
from support.sandbox import ROOT
from support.transcripts import START, said

FORMATS = sorted({spec.log_format for spec in built_in().values()} - {""})


@pytest.fixture
def bytes_read(monkeypatch):
    sizes, read = [], os.pread

    def counting(*arguments):
        data = read(*arguments)
        sizes.append(len(data))
        return data

    monkeypatch.setattr(os, "pread", counting)
    return sizes


def test_a_page_goes_on_where_it_ended_though_the_log_has_grown(log, claude):
    log.turn("a").turn("b").turn("c")
    page = logs.turns(claude, 2)
    assert page.turns == [Turn(START + 3, "Do b", "Did b"), Turn(START + 5, "Do c", "Did c")]
    log.turn("d")
    assert logs.turns(claude, 2, page.earlier) == Turns([Turn(START + 1, "Do a", "Did a")], "")
    assert logs.last_prompt_at(claude) == START + 7


@pytest.mark.parametrize("before", ["x", "1:2", ":", "/etc/passwd:9", ":-1", ":" + "9" * 5000])
def test_a_place_in_another_log_is_refused(log, claude, before):
    log.turn("a")
    with pytest.raises(UserError, match="has changed"):
        logs.turns(claude, 1, before)


@pytest.mark.parametrize("size", [64, 100, 333, 4096])
def test_no_line_is_lost_between_blocks(log, claude, monkeypatch, size):
    monkeypatch.setattr(backwards, "_BLOCK", size)
    for number in range(12):
        log.prompt(f"p{number}").edit("/a", "x", str(number)).says("w" * (number * 97 + 1))
    assert said(claude) == [(f"p{n}", "w" * (n * 97 + 1)) for n in range(12)]
    assert [edit.replacements[0].new for edit in logs.edits(claude, 0)] == [*map(str, range(12))]


def test_damage_costs_only_the_damaged_line(log, claude):
    log.turn("a").raw(b"\0\0\n[1]\n\n" + b"[" * 100_000 + b"\n").prompt("Do b")
    log.raw(b'{"type": "assistant", "message": {"content": "caf\xe9"}}\r\n')
    log.raw(b'{"type":"assistant","message":{"content":"half writ')
    assert said(claude) == [("Do a", "Did a"), ("Do b", "caf�")]


def test_an_empty_log_has_no_turns(log, claude):
    assert (logs.turns(claude, 3), logs.edits(claude, 0)) == (Turns([]), [])


@pytest.mark.parametrize(
    ("make", "words"), [(os.mkfifo, "not a regular"), (os.mkdir, "not a regular"), (str, "no log")]
)
def test_a_pipe_a_folder_or_nothing_in_the_logs_place(claude, tmp_path, make, words):
    make(tmp_path / "log")
    claude = claude._replace(log_path=str(tmp_path / "log"))
    with pytest.raises(UserError, match=words):
        logs.turns(claude, 1)
    assert (logs.edits(claude, 0), logs.last_prompt_at(claude)) == (None, 0)


@pytest.mark.parametrize("id", ["", "*", "o?e", "../-project/one"])
def test_an_id_is_no_pattern_or_path(log, claude, id):
    log.turn("a")
    with pytest.raises(UserError, match="not named its conversation"):
        logs.turns(claude._replace(session_id=id), 1)


def test_a_config_variable_leads_to_the_log(log, claude, tmp_path):
    log.turn("a")
    moved = (tmp_path / ".claude").rename(tmp_path / "work [1]")
    env = {**claude.env, "CLAUDE_CONFIG_DIR": str(moved)}
    assert said(claude._replace(env=env, log_path=str(log.path))) == [("Do a", "Did a")]


@pytest.mark.parametrize("agent", ["kiro", "script", "aider"])
def test_an_agent_with_no_format_says_so(conversation, agent):
    with pytest.raises(UserError, match="no log that we can read"):
        logs.turns(conversation(agent), 1)


def test_long_turns_are_cut_and_a_page_fits_a_remote_line(log, claude):
    for _ in range(3):
        log.prompt("Start" + "😀" * pages.MAX_PROMPT).says("😀" * pages.MAX_REPLY).says("End")
    page = logs.turns(claude, 3)
    [turn] = page.turns
    assert turn.prompt.startswith("Start") and turn.prompt.endswith(pages.CUT_PROMPT)
    assert turn.reply.startswith(pages.CUT_REPLY) and turn.reply.endswith("😀\n\nEnd")
    assert len(json.dumps(typed_json.dump(page))) < 8 << 20
    assert logs.turns(claude, 3, page.earlier).turns[0].at == turn.at - 3


def test_words_past_the_limit_of_a_line_are_named_and_output_is_not(log, claude, monkeypatch):
    monkeypatch.setattr(backwards, "MAX_LINE", 300_000)
    log.prompt("Do a").call("x" * 400_000).says("x" * 400_000).says("Done")
    [(_, reply)] = said(claude)
    assert reply.count("is left out") == 1 and reply.endswith("Done")


def test_only_the_end_is_read(log, claude, bytes_read):
    for number in range(400):
        log.turn(number).edit("/a", "x", str(number)).call("x" * 20_000)
    log.add("attachment", timestamp="2001-01-01T00:00:00.000Z")
    assert [turn.prompt for turn in logs.turns(claude, 2).turns] == ["Do 398", "Do 399"]
    os.utime(log.path, (START + log.seconds,) * 2)
    found = logs.edits(claude, START + log.seconds - 9)
    assert [edit.replacements[0].new for edit in found] == ["398", "399"]
    assert sum(bytes_read) < log.path.stat().st_size / 4


def test_parents_that_are_nowhere_cost_one_search(log, claude, bytes_read):
    for number in range(50):
        log.prompt(f"Do {number}", parentUuid=f"lost-{number}").call("x" * 20_000)
    assert len(logs.turns(claude, 50).turns) == 50
    assert sum(bytes_read) < log.path.stat().st_size * 3


def test_edits_past_the_limit_only_name_their_files(log, claude, monkeypatch):
    monkeypatch.setattr(logs, "MAX_EDIT_TEXT", 10)
    log.edit("/a", "old", "new").edit("b/../c", "old", "new")
    newer = Edit(START + 4, "/project/c", replacements=(Replacement("old", "new"),))
    assert logs.edits(claude, 0) == [Edit(START + 2, "/a"), newer]


@pytest.mark.parametrize(
    ("diff", "expected"),
    [
        (
            "@@ -2,2 +2 @@ f\n a\r\n-b\n@@ -9 +8 @@\n--- x\n+++ y\n",
            [("a\r\nb\n", "a\r\n", 2), ("-- x\n", "++ y\n", 9)],
        ),
        ("@@ -1 +1 @@\n-z\n\\ No newline at end of file\n+Z\n", [("z", "Z\n", 1)]),
        ("--- a\n+++ a\n@@ -0,0 +1 @@\n+\f\u2028\n", [("", "\f\u2028\n", 1)]),
        ("@@ -1,3 +1,3 @@\n a\n-b\n[cut]", []),
    ],
)
def test_hunks(diff, expected):
    assert hunks(diff) == tuple(Replacement(*each) for each in expected)


def test_the_tracker_imports_no_parser():
    script = f"""
import sys
sys.path.insert(0, {str(ROOT / "python")!r})
import claude_status.service.main, claude_status.agents
claude_status.agents.built_in()
print(*sys.modules)
"""
    modules = subprocess.check_output([sys.executable, "-IS", "-c", script], text=True).split()
    parsers = {f"claude_status.agents.builtin.{name.partition(':')[0]}" for name in FORMATS}
    assert not {*parsers, "claude_status.agents.log_format", "sqlite3"} & {*modules}
