"""A conversation does not come back with access that it lacked, and no secret is stored."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from claude_status.agents import specs
from claude_status.core.conversations import Entry
from claude_status.restore import wrappers
from claude_status.restore.record.record_file import Record
from claude_status.restore.resume import lines
from claude_status.system import slow_hash

LAST_RELEASE = Path(__file__).parents[2] / "fixtures/stored/resume-1.6.0.json"


def variables(text):
    return {"HOME": "/home/me", **dict(word.split("=", 1) for word in text.split())}


def entry_with(text):
    had = wrappers.fingerprints(specs()["claude"], variables(text), "salt")
    entry = Entry("claude", "id", "/", [], {}, "", 0, "", "", "", "", 0, "", 0)
    return entry._replace(salt="salt", variables=had, has_credentials=True)


@pytest.mark.parametrize(
    "assignment",
    [
        "GH_TOKEN=a",
        "NPM_TOKEN=a",
        "AWS_SECRET_ACCESS_KEY=a",
        "STRIPE_SECRET=a",
        "OPENAI_API_KEY=a",
        "ACME_APIKEY=a",
        "deploy_password=a",
        "PGPASSWORD=a",
        "MYSQL_PWD=a",
        "KUBECONFIG=/a",
        "DOCKER_HOST=ssh://a",
        "OP_SESSION_me=a",
        "DATABASE_URL=postgres://a",
        "QUEUE=amqp://me:word@a",
        "MINE=ghp_0123456789abcdef",
        "SSH_AUTH_SOCK=/home/me/deploy.sock",
    ],
)
def test_a_credential_that_is_new_or_different_holds(assignment):
    name = assignment.partition("=")[0]
    without, with_it = entry_with(""), entry_with(assignment)
    assert lines.missing_settings_in(with_it, variables(assignment)) == []
    assert lines.missing_settings_in(without, variables(assignment)) == [
        f"an unset {name} (this shell sets it)"
    ]
    assert lines.missing_settings_in(with_it, variables(assignment + "b")) == [
        f"its {name} (this shell has another)"
    ]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("SSH_AUTH_SOCK=/tmp/ssh-AbC/agent.12", "SSH_AUTH_SOCK=/tmp/ssh-xYz/agent.7"),
        (
            "SSH_AUTH_SOCK=/private/tmp/com.apple.launchd.a/Listeners",
            "SSH_AUTH_SOCK=/private/tmp/com.apple.launchd.b/Listeners",
        ),
        ("SSH_AUTH_SOCK=/home/me/.ssh/agent/s.a", "SSH_AUTH_SOCK=/home/me/.ssh/agent/s.b"),
        ("SSH_AUTH_SOCK=/tmp/ssh-AbC/agent.12 SHOP_SECRET=a", ""),
        ("STARSHIP_SESSION_KEY=1 KITTY_PUBLIC_KEY=1", "STARSHIP_SESSION_KEY=2 KITTY_PUBLIC_KEY=2"),
        ("PWD=/a OLDPWD=/b XAUTHORITY=/a", "PWD=/c OLDPWD=/d XAUTHORITY=/b"),
        ("", "KEYTIMEOUT=1 MAX_THINKING_TOKENS=9 GIT_AUTHOR_NAME=me VSCODE_GIT_IPC_AUTH_TOKEN=a"),
    ],
)
def test_what_changes_with_each_login_or_only_takes_access_away_does_not(before, after):
    assert lines.missing_settings_in(entry_with(before), variables(after)) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("GH_TOKEN=read-only", ""),
        ("KUBECONFIG=/staging", ""),
        ("GH_TOKEN=", "GH_TOKEN=admin"),
        ("SSH_AUTH_SOCK=/dev/null", "SSH_AUTH_SOCK=/tmp/ssh-AbC/agent.12"),
    ],
)
def test_other_ways_of_taking_access_away_hold(before, after):
    (lack,) = lines.missing_settings_in(entry_with(before), variables(after))
    assert before.partition("=")[0] in lack


def stored(entry, folder):
    record = Record("/socket")
    record.path = str(folder / "record.json")
    record.write({"key": entry})
    return Record.read(record.path).entries["key"]


def test_only_16_slow_bits_of_a_value_reach_the_disk(tmp_path):
    entry = entry_with("PGPASSWORD=hunter2 ANTHROPIC_API_KEY=1234")
    read = stored(entry, tmp_path)
    for name in ("PGPASSWORD", "ANTHROPIC_API_KEY"):
        assert entry.variables[name] not in json.dumps(read)
        assert len(read.variables[name].removeprefix(slow_hash.MARK)) == 4
    assert stored(read, tmp_path) == read
    assert (
        lines.missing_settings_in(read, variables("PGPASSWORD=hunter2 ANTHROPIC_API_KEY=1234"))
        == []
    )
    changed = lines.missing_settings_in(
        read, variables("PGPASSWORD=hunter3 ANTHROPIC_API_KEY=1234")
    )
    assert changed == ["its PGPASSWORD (this shell has another)"]


def test_a_value_that_cannot_be_hashed_slowly_is_left_out_and_holds(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", shutil.which("false"))
    read = stored(entry_with("GH_TOKEN=never-seen"), tmp_path)
    assert read.variables["GH_TOKEN"] == slow_hash.MARK
    assert lines.missing_settings_in(read, variables("GH_TOKEN=never-seen"))


def test_the_last_releases_entries_are_stored_and_checked_as_they_were(tmp_path):
    for entry in Record.read(str(LAST_RELEASE)).entries.values():
        assert stored(entry, tmp_path) == entry
    old = entry_with("ANTHROPIC_API_KEY=a")._replace(has_credentials=False)
    assert stored(old, tmp_path) == old
    assert lines.missing_settings_in(old, variables("ANTHROPIC_API_KEY=a GH_TOKEN=b")) == []
    assert lines.missing_settings_in(old, variables("ANTHROPIC_API_KEY=b"))


def test_after_a_reboot_only_the_ordinary_launch_starts(played):
    played.env |= {"GH_TOKEN": "admin", "SSH_AUTH_SOCK": "/tmp/ssh-1/agent"}
    ordinary = played.start()
    played.start(command="SSH_AUTH_SOCK= claude")
    played.start(command="GH_TOKEN=read-only claude")
    played.reboot()
    played.kill_tracker(15)
    played.env["SSH_AUTH_SOCK"] = "/tmp/ssh-2/agent"
    said = played.restore(check=False).stdout
    assert "held, as it would lack an unset SSH_AUTH_SOCK" in said
    assert "held, as it would lack its GH_TOKEN" in said
    assert [note["session"] for note in played.resumes()] == [ordinary["session"]]
    for file in played.home.rglob("*.json"):
        assert "read-only" not in file.read_text()
