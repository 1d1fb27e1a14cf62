"""A user's file comes through `setup` and `uninstall` whole, or is left alone."""

import json
import os
from pathlib import Path
from unittest import mock

import pytest

from claude_status.cli.commands import setup, uninstall
from claude_status.setup import disk, ledger, wizard
from claude_status.setup.targets import targets
from support.home import SETTINGS, put, run, snapshot


@pytest.mark.parametrize(
    "content",
    [
        SETTINGS,
        SETTINGS.replace("\n", "\r\n") + "\r\n",
        "\ufeff" + SETTINGS,
        b'{"name":"caf\xe9"}',
        '{ "hooks": {\n\n} }',
        "{}",
        "",
    ],
    ids=["plain", "crlf", "bom", "latin-1", "odd spaces", "empty object", "empty"],
)
def test_uninstall_restores_every_byte(home, content):
    file = put(home / ".claude/settings.json", content)
    before = snapshot(home)
    assert run(setup, "statusline", "claude", "--yes") == 0
    installed = json.loads(file.read_bytes().decode("utf-8-sig", "replace"))
    assert "claude Stop" in installed["hooks"]["Stop"][-1]["hooks"][0]["command"]
    assert run(uninstall, "claude", "--yes") == 0
    assert snapshot(home) == before


@pytest.mark.parametrize("set_up_again", [False, True])
def test_uninstall_keeps_what_the_user_changed_since(settings, set_up_again):
    run(setup, "claude", "--yes")
    edited = settings.read_text().replace("opus", "haiku")
    settings.write_text(edited.replace("claude Stop;", "old;") if set_up_again else edited)
    if set_up_again:
        assert targets()["claude"].install_status() == "outdated"
        run(setup, "claude", "--yes")
    run(uninstall, "claude", "--yes")
    assert settings.read_text() == SETTINGS.replace("opus", "haiku")


def test_uninstall_refuses_a_file_that_broke_since(settings, capsys):
    run(setup, "claude", "--yes")
    broken = settings.read_text()[:-1]
    settings.write_text(broken)
    assert run(uninstall, "claude", "--yes") == 1
    assert "not valid JSON" in capsys.readouterr().err
    assert settings.read_text() == broken


def test_a_file_that_we_made_stays_once_the_user_has_added_to_it(home):
    run(setup, "tmux", "--yes")
    config = home / ".tmux.conf"
    config.write_text(config.read_text() + "set -g mouse on\n")
    run(uninstall, "tmux", "--yes")
    assert config.read_text() == "set -g mouse on\n"


def test_a_file_whose_owner_we_cannot_give_is_rewritten_in_place(settings, monkeypatch):
    before = settings.stat()
    monkeypatch.setattr(os, "geteuid", lambda: before.st_uid + 1)
    monkeypatch.setattr(os, "fchown", mock.Mock(side_effect=PermissionError))
    assert run(setup, "claude", "--yes") == 0
    assert "claude Stop" in settings.read_text() and settings.stat().st_ino == before.st_ino


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda file: file.write_text('{\n"a": oops}'), "not valid JSON (line 2"),
        (lambda file: file.write_text('{"hooks": {"Other": 3}}'), "hooks.Other breaks the rule"),
        (lambda file: file.write_text("{} // note"), "has comments"),
        (lambda file: file.write_text("{}", encoding="utf-16"), "UTF-16"),
        (lambda file: file.write_text("{}" + " " * disk.MAX_SIZE), "larger than 1 MiB"),
        (lambda file: file.chmod(0o444), "is read-only"),
        (lambda file: file.parent.chmod(0o555), "read-only folder"),
        (lambda file: (file.unlink(), os.mkfifo(file)), "not a regular file"),
        (lambda file: (file.unlink(), file.symlink_to(file.name)), "cannot be read"),
    ],
    ids=["syntax", "schema", "comment", "utf-16", "size", "mode", "folder", "pipe", "link loop"],
)
def test_a_file_that_we_cannot_edit_stays_and_the_others_go_ahead(
    home, settings, capsys, spoil, cause
):
    spoil(settings)
    before = snapshot(settings.parent)
    assert run(setup, "claude", "tmux", "--yes") == 1
    errors = capsys.readouterr().err
    assert cause in errors.splitlines()[0]
    assert "Stop" in json.loads(errors[errors.index("\n{") :])["hooks"]
    assert snapshot(settings.parent) == before
    assert (home / ".tmux.conf").exists()


def test_a_file_that_changes_during_the_question_is_left_alone(settings, monkeypatch, capsys):
    monkeypatch.setattr(wizard.Wizard, "ask", lambda *_: bool(settings.write_text('{"new": 1}')))
    assert run(setup, "claude") == 1
    assert settings.read_text() == '{"new": 1}'
    assert "changed while we waited" in capsys.readouterr().err


@pytest.mark.parametrize("content", ["garbage", '{"version": 99}', '{"version": 1, "files": 3}'])
def test_a_ledger_that_cannot_be_read_stays_and_is_done_without(home, capsys, content):
    file = put(home / ".claude/settings.json", '{\n  "model": "opus"\n}\n')
    run(setup, "claude", "--yes")
    book = put(home / ".local/share/claude-status/setup/ledger.json", content)
    run(setup, "tmux", "--yes")
    run(uninstall, "claude", "--yes")
    assert book.read_text() == content
    assert "ledger.json cannot be read" in capsys.readouterr().err
    assert file.read_text() == '{\n  "model": "opus"\n}\n'


@pytest.mark.parametrize("dangling", [False, True])
def test_a_symlink_is_written_through(home, dangling):
    real = home / "dotfiles/claude/settings.json"
    if not dangling:
        put(real, SETTINGS)
    link = home / ".claude/settings.json"
    link.parent.mkdir()
    link.symlink_to("../dotfiles/claude/settings.json")
    before = snapshot(home)
    run(setup, "claude", "--yes")
    assert link.is_symlink()
    assert "claude Stop" in real.read_text()
    run(uninstall, "claude", "--yes")
    assert snapshot(home) == before


def test_mode_and_owner_survive(settings):
    owner = (1234, 5678) if os.getuid() == 0 else (os.getuid(), os.getgid())
    os.chown(settings, *owner)
    settings.chmod(0o640)
    os.utime(settings, (1, 1))
    run(setup, "claude", "--yes")
    after = settings.stat()
    assert (after.st_mode & 0o777, after.st_uid, after.st_gid) == (0o640, *owner)
    assert after.st_mtime > 1


def test_a_hard_link_survives(home, settings):
    os.link(settings, home / "twin")
    run(setup, "claude", "--yes")
    assert "claude Stop" in (home / "twin").read_text()


def test_backups_are_private_and_bounded(home, settings):
    for _ in range(ledger.BACKUPS_PER_FILE):
        run(setup, "claude", "--yes")
        run(uninstall, "claude", "--yes")
    backups = sorted((home / ".local/share/claude-status/setup/backups").iterdir())
    assert len(backups) == ledger.BACKUPS_PER_FILE
    assert backups[-2].read_text() == SETTINGS
    assert {path.stat().st_mode & 0o077 for path in backups[0].parents[1].rglob("*")} == {0}


def test_the_first_releases_ledger_gives_back_the_original_files(home):
    """The fixture holds the ledger and the files as its `setup` left them, in /home/ann."""
    fixture = Path(__file__).parents[2] / "fixtures/stored/setup-1.0.0"
    stored = (fixture / "ledger.json").read_text().replace("/home/ann", str(home.resolve()))
    put(Path(ledger.location()), stored)
    config = put(home / ".tmux.conf", (fixture / "tmux.conf").read_bytes())
    codex = put(home / ".codex/config.toml", (fixture / "config.toml").read_bytes())
    assert ledger.load().files[str(config.resolve())].targets == ["tmux"]
    assert "thread-id" in codex.read_text()
    assert run(uninstall, "--yes") == 0
    assert config.read_text() == "set -g mouse on\n"
    assert codex.read_text() == '[tui]\nterminal_title = ["run-state"]\n'
