"""`setup` and `uninstall` on a home folder of their own."""

import argparse
import json
import os
import shutil
import subprocess
from pathlib import Path
from unittest import mock

import pytest

from claude_status.cli.commands import setup, uninstall
from claude_status.core.errors import UserError
from claude_status.setup import disk, ledger, running, wizard
from claude_status.setup.editors import text_block
from claude_status.setup.targets import targets
from claude_status.system import paths

MINE = {"hooks": [{"type": "command", "command": "say done"}]}
SETTINGS = json.dumps({"model": "opus", "hooks": {"Stop": [MINE], "PreCompact": []}}, indent=4)


@pytest.fixture
def home(tmp_path, monkeypatch):
    folder = tmp_path / "Ann's home"
    folder.mkdir()
    monkeypatch.setattr(os, "environ", {"HOME": str(folder), "PATH": str(tmp_path / "bin")})
    monkeypatch.setattr(os, "isatty", lambda descriptor: False)
    monkeypatch.setattr(running, "_server_here", list)  # not the developer's own tmux
    return folder


@pytest.fixture
def settings(home):
    return put(home / ".claude/settings.json", SETTINGS)


@pytest.fixture
def answers(monkeypatch):
    queue = []
    monkeypatch.setattr(os, "isatty", lambda descriptor: True)
    monkeypatch.setattr("builtins.input", lambda prompt: queue.pop(0))
    return queue


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def run(command, *words):
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    return command.run(parser.parse_args(words))


def snapshot(home, *, ours=False):
    return {
        str(path.relative_to(home)): (path.lstat().st_mode, path.is_file() and path.read_bytes())
        for path in home.rglob("*")
        if ours or path.relative_to(home).parts[0] != ".local"
    }


NEED_NO_FETCH = [name for name in targets() if name != "resurrect"]  # test_extras.py has that one


@pytest.mark.parametrize("name", NEED_NO_FETCH)
def test_each_target_installs_once_and_leaves_no_trace(home, name):
    assert targets()[name].install_status() == "missing"
    assert run(setup, name, "--yes") == 0
    assert targets()[name].install_status() == "current"
    installed = snapshot(home, ours=True)
    assert run(setup, name) == 0
    assert snapshot(home, ours=True) == installed
    assert run(uninstall, name, "--yes") == 0
    assert snapshot(home) == {}


def test_all_targets_together_leave_no_trace(home):
    assert run(setup, *NEED_NO_FETCH, "--yes") == 0
    assert run(uninstall, "--yes") == 0
    assert snapshot(home) == {}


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


def test_a_file_that_we_made_stays_once_the_user_has_added_to_it(home):
    run(setup, "tmux", "--yes")
    config = home / ".tmux.conf"
    config.write_text(config.read_text() + "set -g mouse on\n")
    run(uninstall, "tmux", "--yes")
    assert config.read_text() == "set -g mouse on\n"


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


def test_a_file_whose_owner_we_cannot_give_is_rewritten_in_place(settings, monkeypatch):
    before = settings.stat()
    monkeypatch.setattr(os, "geteuid", lambda: before.st_uid + 1)
    monkeypatch.setattr(os, "fchown", mock.Mock(side_effect=PermissionError))
    assert run(setup, "claude", "--yes") == 0
    assert "claude Stop" in settings.read_text() and settings.stat().st_ino == before.st_ino


def test_a_hard_link_survives(home, settings):
    os.link(settings, home / "twin")
    run(setup, "claude", "--yes")
    assert "claude Stop" in (home / "twin").read_text()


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


def test_uninstall_refuses_a_file_that_broke_since(settings, capsys):
    run(setup, "claude", "--yes")
    broken = settings.read_text()[:-1]
    settings.write_text(broken)
    assert run(uninstall, "claude", "--yes") == 1
    assert "not valid JSON" in capsys.readouterr().err
    assert settings.read_text() == broken


def test_a_dry_run_shows_the_change_and_writes_nothing(home, settings, capsys):
    before = snapshot(home, ours=True)
    assert run(setup, "--dry-run") == 0
    assert f"Claude Code: change {settings} (+" in (listed := capsys.readouterr().out)
    assert len([line for line in listed.splitlines() if not line.startswith("Optional")]) == 2
    assert run(setup, "--dry-run", "--diff") == 0
    assert "claude Stop;" in capsys.readouterr().out
    assert snapshot(home, ours=True) == before


def test_without_a_terminal_it_takes_yes(home, settings):
    before = snapshot(home, ours=True)
    with pytest.raises(UserError, match="--yes"):
        run(setup, "claude")
    assert snapshot(home, ours=True) == before


def test_an_unknown_name_lists_the_known_ones(home):
    with pytest.raises(UserError, match=r'"cluade".*claude'):
        run(setup, "cluade", "--yes")


def test_only_installed_agents_are_set_up(home, settings):
    put(home.parent / "bin/tmux", "").chmod(0o755)
    run(setup, "--yes")
    assert set(snapshot(home)) == {".claude", ".claude/settings.json", ".tmux.conf"}


def test_the_config_folder_variable_is_honoured(home):
    os.environ["CLAUDE_CONFIG_DIR"] = str(home / "work")
    run(setup, "claude", "--yes")
    assert set(snapshot(home)) == {"work", "work/settings.json"}


@pytest.mark.parametrize(
    ("typed", "keys"),
    [(["n"], set()), (["", ""], {"hooks"}), (["y", "what?", "Yes"], {"hooks", "statusLine"})],
)
def test_the_status_line_is_offered_after_the_hooks(home, answers, typed, keys):
    file = put(home / ".claude/settings.json", "{}")
    answers += typed
    assert run(setup, "claude") == 0
    assert set(json.loads(file.read_text())) == keys
    assert not answers


@pytest.mark.parametrize(("extras", "remote"), [("y", ""), ("2", "y"), ("statusline, 2", "n")])
def test_one_question_has_path_one_the_extras_and_one_what_sends_data(
    home, answers, extras, remote
):
    file = put(home / ".claude/settings.json", "{}")
    ghostty = put(home / ".config/ghostty/config", "")
    (home / ".gemini").mkdir()
    answers += ["", extras, remote]
    assert run(setup) == 0
    assert not answers
    assert {targets()[name].install_status() for name in ("claude", "gemini", "path")} == {
        "current"
    }
    assert "attach" in ghostty.read_text()
    assert ("statusLine" in file.read_text()) == (extras != "2")
    assert ("remoteControl" in file.read_text()) == (remote == "y")


def test_the_users_status_line_is_neither_replaced_nor_removed(home):
    wrapped = f"{paths.current('scripts', 'claude-status')} statusline | cut -c1-40"
    text = json.dumps({"statusLine": {"type": "command", "command": wrapped}})
    file = put(home / ".claude/settings.json", text)
    assert run(setup, "statusline", "--yes") == 0
    assert run(uninstall, "claude", "--yes") == 0
    assert file.read_text() == text


def test_a_file_that_changes_during_the_question_is_left_alone(settings, monkeypatch, capsys):
    monkeypatch.setattr(wizard.Wizard, "ask", lambda *_: bool(settings.write_text('{"new": 1}')))
    assert run(setup, "claude") == 1
    assert settings.read_text() == '{"new": 1}'
    assert "changed while we waited" in capsys.readouterr().err


def test_the_claude_plugin_makes_our_hooks_duplicates(settings):
    run(setup, "claude", "--yes")
    plugin = '"enabledPlugins": {"tmux-claude-status@tmux-claude-status": true}, "model"'
    settings.write_text(settings.read_text().replace('"model"', plugin))
    assert run(setup, "claude", "--yes") == 0
    assert settings.read_text() == SETTINGS.replace('"model"', plugin)


def test_backups_are_private_and_bounded(home, settings):
    for _ in range(ledger.BACKUPS_PER_FILE):
        run(setup, "claude", "--yes")
        run(uninstall, "claude", "--yes")
    backups = sorted((home / ".local/share/claude-status/setup/backups").iterdir())
    assert len(backups) == ledger.BACKUPS_PER_FILE
    assert backups[-2].read_text() == SETTINGS
    assert {path.stat().st_mode & 0o077 for path in backups[0].parents[1].rglob("*")} == {0}


@pytest.mark.parametrize("shell", [s for s in ("sh", "bash", "zsh", "fish") if shutil.which(s)])
def test_commands_are_harmless_once_we_are_deleted(home, settings, shell):
    run(setup, "claude", "statusline", "--yes")
    os.remove(paths.current())
    written = json.loads(settings.read_text())
    for entry in (written["hooks"]["Stop"][-1]["hooks"][0], written["statusLine"]):
        env = {"HOME": str(home), "PATH": "/usr/bin:/bin:/usr/local/bin:/opt/homebrew/bin"}
        done = subprocess.run(
            [shell, "-c", entry["command"]], input=b"{}", capture_output=True, env=env
        )
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_agents_that_share_a_folder_do_not_remove_each_others_file(home):
    os.environ["PI_CODING_AGENT_DIR"] = str(home / "agent")
    run(setup, "pi", "omp", "--yes")
    assert [targets()[name].install_status() for name in ("pi", "omp")] == ["current", "current"]
    run(uninstall, "pi", "--yes")
    assert targets()["omp"].install_status() == "current"
    run(uninstall, "omp", "--yes")
    assert snapshot(home) == {}


def test_tmux_uses_the_config_that_exists(home):
    comments = "# after gpakosz/.tmux\n# set -g @plugin 'a/tmux-claude-status'\n"
    config = put(home / ".config/tmux/tmux.conf", comments)
    run(setup, "tmux", "--yes")
    assert text_block.BEGIN in config.read_text()
    assert not (home / ".tmux.conf").exists()


@pytest.mark.parametrize(
    "line",
    ["set -g @plugin 'someone/tmux-claude-status'", "run ~/src/x/claude-status.tmux # badges"],
)
@pytest.mark.parametrize("sourced", [False, True])
def test_tmux_that_loads_us_already_is_left_alone(home, line, sourced):
    (home / "src").mkdir()
    (home / "src/x").symlink_to(paths.ROOT)
    put(home / "tmux/plugins.conf", f"source-file ~/.tmux.conf\n{line}\n")
    put(home / ".tmux.conf", 'source-file -q "$HOME/tmux/*.conf"\n' if sourced else line)
    before = snapshot(home)
    assert run(setup, "tmux", "--yes") == 0
    assert snapshot(home) == before


def test_oh_my_tmux_gets_the_lines_in_its_local_file_before_the_shell_part(home):
    main = put(home / ".tmux.conf", "# : << 'EOF'\n# https://github.com/gpakosz/.tmux\n")
    head, script = "# : << 'EOF'\nset -g mouse on\n", '# EOF\n#\n# "$@"\n'
    local = put(home / ".tmux.conf.local", head + script)
    run(setup, "tmux", "--yes")
    assert "claude-status" not in main.read_text()
    assert local.read_text().startswith(head + text_block.BEGIN)
    assert local.read_text().endswith(f"{text_block.END}\n{script}")


@pytest.mark.parametrize(
    "line",
    [
        "run-shell ~/gone/claude-status.tmux",
        "run -b '$HOME/gone/claude-status.tmux'",
        """run-shell "'/no such/claude-status.tmux'" # badges""",
    ],
)
def test_a_line_to_a_deleted_folder_does_not_count(home, capsys, line):
    config = put(home / ".tmux.conf", line + "\n")
    assert run(setup, "tmux", "--yes") == 0
    assert config.read_text().startswith(f"{line}\n{text_block.BEGIN}")
    assert f"leads nowhere, and can go: {line}" in capsys.readouterr().out


def test_the_diff_is_shown_on_request(settings, answers, capsys):
    answers += ["d", "y", "n"]
    assert run(setup, "claude") == 0
    assert "claude Stop;" in capsys.readouterr().out
    assert "claude Stop;" in settings.read_text()


def test_a_claude_that_is_too_old_gets_no_hooks_and_loses_those_it_has(home, settings, capsys):
    claude = put(home.parent / "bin/claude", "#!/bin/sh\necho '2.1.358 (Claude Code)'\n")
    claude.chmod(0o755)
    assert run(setup, "claude", "--yes") == 0
    assert settings.read_text() != SETTINGS
    claude.write_text("#!/bin/sh\necho '2.1.99 (Claude Code)'\n")
    assert run(setup, "claude", "--yes") == 1
    assert "2.1.99 is too old" in capsys.readouterr().err
    assert settings.read_text() == SETTINGS


def test_the_first_releases_ledger_gives_back_the_original_files(home):
    """The fixture holds the ledger and the files as its `setup` left them, in /home/ann."""
    fixture = Path(__file__).parents[1] / "fixtures/stored/setup-1.0.0"
    stored = (fixture / "ledger.json").read_text().replace("/home/ann", str(home.resolve()))
    put(Path(ledger.location()), stored)
    config = put(home / ".tmux.conf", (fixture / "tmux.conf").read_bytes())
    codex = put(home / ".codex/config.toml", (fixture / "config.toml").read_bytes())
    assert ledger.load().files[str(config.resolve())].targets == ["tmux"]
    assert "thread-id" in codex.read_text()
    assert run(uninstall, "--yes") == 0
    assert config.read_text() == "set -g mouse on\n"
    assert codex.read_text() == '[tui]\nterminal_title = ["run-state"]\n'


def test_a_claude_that_does_not_tell_its_version_is_left_alone(home, settings, monkeypatch, capsys):
    put(home.parent / "bin/claude", "#!/bin/sh\nexec /bin/sleep 60\n").chmod(0o755)
    monkeypatch.setattr("claude_status.setup.targets._VERSION_DEADLINE", 0.1)
    assert run(setup, "claude", "--yes") == 1
    assert "--version` does not end" in capsys.readouterr().err
    assert settings.read_text() == SETTINGS


def test_declining_to_replace_the_shell_plugin_changes_nothing(home, settings, answers):
    put(home / ".tmux.conf", "set -g @plugin 'dop-amine/tmux-claude-status'\r\n")
    before = snapshot(home)
    answers += ["n"]
    assert run(setup, "tmux", "claude") == 0
    assert snapshot(home) == before
