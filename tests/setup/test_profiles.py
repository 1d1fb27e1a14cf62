"""Agents that run with another config folder than this shell's."""

import json
import subprocess
import sys

import pytest

from claude_status import client
from claude_status.core.board import Row
from claude_status.core.errors import UserError
from claude_status.core.states import State
from claude_status.setup.doctor import tracker

PROFILES = {
    "claude": ("CLAUDE_CONFIG_DIR", "settings.json"),
    "codex": ("CODEX_HOME", "hooks.json"),
    "pi": ("PI_CODING_AGENT_DIR", "extensions/claude-status-pi.ts"),
}


@pytest.fixture
def work(account):
    (account.home / ".work").mkdir()
    return account.home / ".work"


@pytest.fixture
def start(account, monkeypatch):
    """Starts a process with these variables, which the tracker reports as a hookless agent."""
    health, started = tracker.round_trip(), []

    def start(kind, **env):
        argv = [sys.executable, "-ISc", "print(flush=True); input()"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        started.append(subprocess.Popen(argv, env={**account.env, **env}, **pipes))
        started[-1].stdout.readline()
        row = Row("1", kind, State.IDLE, "fresh", "", 0)._replace(pid=started[-1].pid)._asdict()
        report = {"row": row, "signals": ["process", "status file"], "signal_warnings": []}
        health["agents"].append(report)
        return health["agents"]

    def ask(request, **options):
        if not health["agents"]:
            raise UserError("no tracker runs")
        return health

    monkeypatch.setattr(client, "ask", ask)
    yield start
    for process in started:
        process.communicate(b"\n")


def findings(account, kind):
    checks = json.loads(account.cli("doctor", "--json", check=False).stdout)["checks"]
    return "\n".join(f"{c['message']}: {c['fix']}" for c in checks if c["check"] == kind)


@pytest.mark.parametrize("kind", PROFILES)
def test_doctor_names_it_setup_covers_it_and_uninstall_removes_it(account, work, start, kind):
    variable, file = PROFILES[kind]
    account.cli("setup", kind, "--yes")
    running = start(kind, **{variable: str(work)})
    found = findings(account, kind)
    assert "~/.work" in found and f"`{variable}=~/.work " in found
    assert "send it a prompt" not in found
    account.cli("setup", "--yes")
    running.clear()
    assert f"set up in ~/.work/{file}" in findings(account, kind)
    account.cli("uninstall", "--yes")
    assert list(work.iterdir()) == []
    assert ".work" not in findings(account, kind)


@pytest.mark.parametrize(
    ("line", "is_covered"),
    [
        ("alias cw='CLAUDE_CONFIG_DIR=~/.work claude'", True),
        ('cw() { CLAUDE_CONFIG_DIR="$HOME/.work" claude "$@"; }', True),
        ("set -x CLAUDE_CONFIG_DIR ${HOME}/.work", True),
        ("# alias cw='CLAUDE_CONFIG_DIR=~/.work claude'", False),
        ("alias cw='CLAUDE_CONFIG_DIR=~/.gone claude'", False),
    ],
)
def test_a_profile_in_a_start_up_file(account, work, line, is_covered):
    (account.home / ".zshrc").write_text(f"# mine\n{line}\n")
    account.cli("setup", "claude", "--yes")
    assert (work / "settings.json").exists() == is_covered
    assert not (account.home / ".gone").exists()


def test_a_folder_beside_the_usual_one_counts_only_if_the_agent_has_run_there(account):
    for name in (".claude-work/.claude.json", ".claude-other-tool/settings.json"):
        (account.home / name).parent.mkdir()
        (account.home / name).write_text("{}")
    account.cli("setup", "claude", "--yes")
    assert "claude Stop" in (account.home / ".claude-work/settings.json").read_text()
    assert (account.home / ".claude-other-tool/settings.json").read_text() == "{}"


def test_an_agent_with_another_home_is_not_ours_to_set_up(account, work, start):
    start("claude", HOME=str(account.folder), CLAUDE_CONFIG_DIR=str(work))
    account.cli("setup", "claude", "--yes")
    assert list(work.iterdir()) == []


def test_a_name_with_a_variable_means_that_profile_alone(account, work):
    usual, env = account.home / ".claude/settings.json", {"CLAUDE_CONFIG_DIR": str(work)}
    account.cli("setup", "claude", "--yes")
    account.cli("setup", "claude", "statusline", "--yes", env=env)
    account.cli("uninstall", "claude", "--yes", env=env)
    assert usual.exists() and list(work.iterdir()) == []
    account.cli("setup", "claude", "statusline", "--yes", env=env)
    account.cli("uninstall", "claude", "--yes")
    assert not usual.exists() and list(work.iterdir()) == []


def test_profiles_that_link_to_one_file_get_our_hooks_once(account, work):
    usual = account.home / ".claude/settings.json"
    usual.parent.mkdir()
    usual.write_text("{}")
    (work / "settings.json").symlink_to(usual)
    (account.home / ".bashrc").write_text("export CLAUDE_CONFIG_DIR=~/.work")
    account.cli("setup", "--yes")
    assert len(json.loads(usual.read_text())["hooks"]["Stop"]) == 1
    account.cli("uninstall", "--yes")
    assert usual.read_text() == "{}"


def test_a_variable_that_two_agents_read_brings_no_agent_that_is_not_there(account, work):
    account.program("pi", "")
    (account.home / ".zshrc").write_text("alias pw='PI_CODING_AGENT_DIR=~/.work pi'")
    account.cli("setup", "--yes")
    assert [file.name for file in work.rglob("*.ts")] == ["claude-status-pi.ts"]
