"""What `setup` asks, and what it then sets up."""

import json
import os
import shutil
import subprocess

import pytest

from claude_status.cli.commands import setup, uninstall
from claude_status.core.errors import UserError
from claude_status.setup.targets import targets
from claude_status.system import paths
from support.home import SETTINGS, put, run, snapshot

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


def test_the_claude_plugin_makes_our_hooks_duplicates(settings):
    run(setup, "claude", "--yes")
    plugin = '"enabledPlugins": {"tmux-claude-status@tmux-claude-status": true}, "model"'
    settings.write_text(settings.read_text().replace('"model"', plugin))
    assert run(setup, "claude", "--yes") == 0
    assert settings.read_text() == SETTINGS.replace('"model"', plugin)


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
