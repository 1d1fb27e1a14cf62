"""Two machines with different homes link their config files to one repository."""

import json
import shutil
import subprocess

import pytest

from claude_status.setup import targets as module
from claude_status.setup.targets import targets
from support.commands import Account

NAMES = [name for name in targets() if name != "resurrect"]  # that one fetches


def files_of(account):
    found = (path for path in account.home.rglob("*") if path.is_file())
    return {p.relative_to(account.home): p.read_text() for p in found if ".local" not in p.parts}


def set_up_as_before_1_13(account, *names):
    """With the home spelled out in each entry."""
    account.cli("setup", *names, "--yes")
    hook = str(account.home / module._HOOK[2:])
    for name, text in files_of(account).items():
        (account.home / name).write_text(text.replace(module._HOOK, f"'{hook}'"))


@pytest.fixture
def other(tmp_path):
    (tmp_path / "mac").mkdir()
    return Account(tmp_path / "mac")


def test_what_one_machine_wrote_is_up_to_date_on_the_other(account, other):
    account.cli("setup", *NAMES, "--yes")
    written = files_of(account)
    assert "my home" not in "".join(written.values())
    for name in written:
        (other.home / name).parent.mkdir(parents=True, exist_ok=True)
        (other.home / name).symlink_to(account.home / name)
    assert ": change " not in other.cli("setup", "--yes").stdout
    assert files_of(account) == written
    assert (other.home / ".local/share/claude-status/bin/claude-status").exists()


@pytest.mark.parametrize("shell", [s for s in ("sh", "bash", "zsh", "fish") if shutil.which(s)])
def test_an_entry_runs_the_hook_of_whichever_home_it_is_in(account, other, shell):
    account.cli("setup", "claude", "--yes")
    hooks = json.loads((account.home / ".claude/settings.json").read_text())["hooks"]

    def run():
        argv = [shutil.which(shell), "-c", hooks["Stop"][0]["hooks"][0]["command"]]
        env = {"HOME": str(other.home), "PATH": "/usr/bin:/bin"}
        done = subprocess.run(argv, input="{}", capture_output=True, text=True, env=env)
        return done.returncode, done.stdout, done.stderr

    assert run() == (0, "", "")  # we are not installed there
    hook = other.home / module._HOOK[2:]
    hook.parent.mkdir(parents=True)
    other.program("hook", 'echo "$@"')
    (other.bin / "hook").rename(hook)
    assert run() == (0, "claude Stop\n", "")


def test_earlier_entries_work_until_they_are_upgraded_once(account):
    set_up_as_before_1_13(account, "codex", "gemini", "kimi")
    report = account.cli("doctor").stdout
    assert report.count("work, but only in this home") == 3
    assert "trust our hooks" in account.cli("setup", "--yes").stdout
    assert "my home" not in "".join(files_of(account).values())
    again = account.cli("setup", "--yes").stdout
    assert again.count("up to date") == 3 and "trust" not in again
    account.cli("uninstall", "--yes")
    assert files_of(account) == {}
