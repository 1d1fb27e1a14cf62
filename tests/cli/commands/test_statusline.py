"""`statusline`, with payloads shaped like those of Claude Code 2.1.358."""

import json
import os
import re
import signal

import pytest

from claude_status.cli.commands import statusline

OPUS = {"id": "claude-opus-5-6", "display_name": "Opus 5.6"}
SONNET = {"id": "claude-sonnet-5-6", "display_name": "Sonnet 5.6"}
HAIKU = {"id": "claude-haiku-4-5-20251001", "display_name": "Haiku 4.5"}
OLD_OPUS = {"id": "claude-opus-4-1-20250805", "display_name": "Opus 4.1"}
OLD_SONNET = {"id": "claude-3-7-sonnet-20250219", "display_name": "Sonnet 3.7"}
FABLE = {"id": "claude-fable-5-2", "display_name": "Fable 5.2"}


def line(place, model=OPUS, folder="api", env=None, **more):
    payload = {"model": model, "workspace": {"current_dir": f"{place.home}/{folder}"}, **more}
    return place.cli("statusline", input=json.dumps(payload), env=env).stdout


def plain(text):
    return re.sub(r"\x1b\[[\d;]*m", "", text)


@pytest.mark.parametrize(
    ("setting", "env", "model", "has_pill"),
    [
        ("opus", {}, OPUS, False),
        ("opus[1m]", {}, OPUS, False),
        ("opus", {}, SONNET, True),
        ("opusplan", {}, SONNET, False),
        ("claude-haiku-4-5", {}, HAIKU, False),
        ("claude-opus-5", {}, OPUS, True),
        ("opus", {"ANTHROPIC_MODEL": "haiku"}, HAIKU, False),
        ("opus", {"ANTHROPIC_DEFAULT_OPUS_MODEL": "big-1"}, {"id": "big-1"}, False),
        ("opus", {"ANTHROPIC_DEFAULT_OPUS_MODEL": "claude-opus-4-1"}, OLD_OPUS, False),
        ("opus", {"ANTHROPIC_DEFAULT_OPUS_MODEL": "claude-opus-4-1"}, OPUS, True),
        ("opus", {}, OLD_OPUS, True),
        ("opus", {}, {"id": "claude-opus-7", "display_name": "Opus 7"}, False),
        ("sonnet", {"CLAUDE_CODE_USE_BEDROCK": "1"}, OLD_SONNET, False),
        ("best", {}, FABLE, False),
        (None, {}, OLD_SONNET, True),
        (None, {}, SONNET, False),
        (None, {}, HAIKU, True),
    ],
)
def test_only_a_model_other_than_the_default_gets_a_pill(account, setting, env, model, has_pill):
    (account.home / ".claude").mkdir()
    if setting:
        (account.home / ".claude/settings.json").write_text(json.dumps({"model": setting}))
    shown = line(account, model, env=env)
    assert ("\x1b[48;5;" in shown) is has_pill
    assert plain(shown) == (f"~/api   {model['display_name']} \n" if has_pill else "~/api\n")


@pytest.mark.parametrize(("claude", "has_pill"), [("2.1.220", False), ("2.1.400", True)])
def test_a_model_is_old_only_for_a_claude_that_has_a_newer_one(account, claude, has_pill):
    shown = line(account, {"id": "claude-opus-5", "display_name": "Opus 5"}, version=claude)
    assert ("Opus 5" in shown) is has_pill


def test_each_family_has_its_own_colour(account):
    models = (OPUS, SONNET, HAIKU, FABLE, {"id": "big-1"})
    lines = [line(account, model, env={"ANTHROPIC_MODEL": "other-1"}) for model in models]
    assert len({re.search(r"48;5;(\d+)", each)[1] for each in lines}) == len(models)


def test_it_counts_the_other_agents_that_wait(tmux, cli):
    mine = tmux.agent("mine").reach("question")
    for state in ("question", "done", "running"):
        tmux.agent(state).reach(state)
    cli("park", "--pane", tmux.agent("parked").reach("error").pane)
    payload = json.dumps({"cwd": "/api", "session_id": mine.session_id})
    assert plain(cli("statusline", input=payload).stdout) == "/api  2 agents waiting\n"


def test_it_tells_the_tracker_the_size_of_its_own_agents_window(tmux, cli):
    mine, other = (tmux.agent(name).hook("SessionStart", context_tokens=90) for name in "ab")
    window = {"context_window_size": 200}
    payload = {"session_id": mine.session_id, "model": OPUS, "context_window": window}
    cli("statusline", input=json.dumps(payload))
    assert (mine.row.context_words, other.row.context["size"]) == ("45%", None)


def test_the_real_command_asks_the_tracker_and_does_without_a_stopped_one(
    sandbox, server, monkeypatch
):
    server.agent("api").reach("question")
    shown = sandbox.run(sandbox.root / "scripts/claude-status", "statusline", input="{}")
    assert plain(shown.stdout) == "~  1 agent waiting\n"
    os.kill(sandbox.tracker_pid(), signal.SIGSTOP)
    monkeypatch.setattr(statusline, "_TIMEOUT", 0.3)
    assert line(sandbox) == "~/api\n"


@pytest.mark.parametrize(
    "payload", ["", "junk", "[]", '{"model": 3}', "[" * 2_000_000], ids=lambda text: text[:12]
)
def test_any_input_gives_a_line_and_starts_no_tracker(account, payload):
    result = account.cli("statusline", input=payload)
    assert (result.stdout, result.stderr) == ("~\n", "")
    assert not list(account.home.iterdir())


def test_a_folders_name_stays_text(account):
    assert line(account, folder="a\x1b[2J\nb") == "~/a [2J b\n"


def test_it_ends_although_stdin_stays_open(account, monkeypatch):
    monkeypatch.setattr(statusline, "_TIMEOUT", 0.3)
    reader, writer = os.pipe()
    with open(reader) as stdin, open(writer, "w"):
        assert account.cli("statusline", input=stdin).stdout == "~\n"
