"""The optional targets, with the real shells, git and tmux."""

import json
import shlex
import shutil

import pytest

from support.commands import in_process

EXTRAS = ("path", "resurrect", "ghostty", "remote-control")
SETTINGS = ".claude/settings.json"
GHOSTTY = ".config/ghostty/config"
# Without this folder, an interactive fish starts to read every manual page.
FISH_COMPLETIONS = ".local/share/fish/generated_completions"


@pytest.fixture
def sandbox(sandbox):
    return in_process(sandbox)


def put(sandbox, name, text):
    file = sandbox.home / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())
    return file


def users_files(sandbox):
    paths = (path for path in sandbox.home.rglob("*") if ".local" not in path.parts)
    return {path: path.is_file() and path.read_bytes() for path in paths}


def left_of_ours(sandbox):
    shared = sandbox.home / ".local/share/claude-status"
    return [name for name in ("bin", "plugins") if (shared / name).exists()]


def serve_plugins(sandbox, *plugins):
    """Git takes them from repositories of ours. Each notes in an option that it was loaded."""
    served = sandbox.folder / "served"
    rewrite = f'[url "file://{served}/"]\ninsteadOf = https://github.com/tmux-plugins/\n'
    put(sandbox, ".gitconfig", rewrite + "[user]\nname = Test\nemail = test@example.invalid\n")
    for plugin in plugins:
        folder = make_plugin(served, plugin)
        for words in (["init"], ["add", "."], ["commit", "-m", "Start"]):
            assert sandbox.run("git", "-C", folder, *words).returncode == 0


def make_plugin(parent, plugin):
    entry = parent / f"tmux-{plugin}/{plugin}.tmux"
    entry.parent.mkdir(parents=True)
    entry.write_text(f"#!/bin/sh\ntmux set -ga @loaded '{plugin} '\n")
    entry.chmod(0o755)
    return entry.parent


def test_a_bare_yes_only_names_them_and_all_are_undone_exactly(sandbox):
    serve_plugins(sandbox, "resurrect", "continuum")
    put(sandbox, SETTINGS, '{\n\t"model": "opus"\n}')
    put(sandbox, GHOSTTY, "theme = dark\r\n")
    put(sandbox, ".tmux.conf", "set -g mouse on")
    put(sandbox, ".bashrc", "alias l=ls")
    before = users_files(sandbox)
    said = sandbox.cli("setup", "--yes").stdout
    assert all(f"setup {name}`" in said for name in EXTRAS)
    changed = {path for path, text in users_files(sandbox).items() if before.get(path) != text}
    assert changed == {sandbox.home / SETTINGS, sandbox.home / ".tmux.conf"}
    assert "remoteControl" not in (sandbox.home / SETTINGS).read_text()
    assert not left_of_ours(sandbox)
    assert "go through Anthropic's service" in sandbox.cli("setup", *EXTRAS, "--yes").stdout
    assert sandbox.cli("setup", *EXTRAS).stdout.count("up to date") == len(EXTRAS)
    sandbox.cli("uninstall", "--yes")
    assert users_files(sandbox) == before
    assert not left_of_ours(sandbox)


def test_setup_fits_one_screen_loads_us_and_ends_with_the_keys(sandbox, terminal):
    for name in (GHOSTTY, SETTINGS, ".gemini/settings.json"):
        put(sandbox, name, "")
    server = sandbox.tmux("set -g prefix C-t\nbind Tab display mine", load=False)
    user = terminal(sandbox.root / "scripts/claude-status", "setup", **server.env)
    for question in ("Make these changes", "Add these extras", "Set up Remote Control"):
        user.wait_for(rf"{question}\? ")
        user.type("\n")
    assert user.process.wait(20) == 0
    user.wait_for(r"C-t a +goes to the agent.*\s+C-t A +opens the dashboard\s+$")
    assert sum(len(line) // 80 + 1 for line in user.find(r"(.*)\r\n")) < 24
    assert "claude" in server("list-keys", "-T", "prefix", "A")
    assert "claude-status/bin" in (sandbox.home / ".profile").read_text()
    assert not (sandbox.home / GHOSTTY).read_text()
    assert list(json.loads((sandbox.home / SETTINGS).read_text())) == ["hooks"]


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_path_gives_each_shell_the_command_and_no_other(sandbox, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    put(sandbox, ".bash_profile", "# mine\r\n")
    (sandbox.home / FISH_COMPLETIONS).mkdir(parents=True)
    sandbox.cli("setup", "path", "--yes")
    for flags in ("-i", "-il"):
        result = sandbox.run(shell, flags, "-c", "claude-status --version; command -v hook")
        assert result.stdout.startswith("claude-status "), result.stderr
        assert "hook" not in result.stdout


@pytest.mark.parametrize("has", ["nothing", "a clone", "a line"])
def test_resurrect_fetches_what_is_missing_and_loads_each_once(sandbox, has):
    serve_plugins(sandbox, "continuum", *["resurrect"] * (has == "nothing"))
    if has != "nothing":
        make_plugin(sandbox.home / ".tmux/plugins", "resurrect")
    line = "run-shell '~/.tmux/plugins/tmux-resurrect/resurrect.tmux'\n"
    config = put(sandbox, ".tmux.conf", line if has == "a line" else "# " + line)
    sandbox.cli("setup", "resurrect", "--yes")
    server = sandbox.tmux(f"source-file {shlex.quote(str(config))}", load=False)
    options = "#{@loaded}#{@continuum-save-interval} #{@continuum-restore}"
    assert server.format(options) == "resurrect continuum 5 on"
    sandbox.cli("uninstall", "resurrect", "--yes")
    assert (sandbox.home / ".tmux/plugins/tmux-resurrect").exists() == (has != "nothing")


def test_a_fetch_that_fails_changes_no_config(sandbox):
    serve_plugins(sandbox)
    before = users_files(sandbox)
    result = sandbox.cli("setup", "resurrect", "--yes", check=False)
    assert result.returncode == 1
    assert "tmux-resurrect cannot be fetched" in result.stderr
    assert users_files(sandbox) == before


def test_ghostty_gets_a_line_that_opens_even_when_we_are_gone(sandbox, terminal):
    put(sandbox, GHOSTTY, "font-size = 12\n")
    last = put(sandbox, GHOSTTY + ".ghostty", "command = fish\n")
    assert "Your own `command` stays" in sandbox.cli("setup", "ghostty", "--yes").stdout
    command = last.read_text().rpartition("command = ")[2].partition("\n")[0]
    shell = sandbox.program("my-shell", 'echo "my shell $1"')
    sandbox.program("tmux-that-fails", "echo no luck >&2; exit 1").replace(sandbox.bin / "tmux")
    for expected in (r"no luck\s+my shell", "my shell -l"):
        terminal("sh", "-c", f"exec {command}", SHELL=str(shell)).wait_for(expected)
        (sandbox.home / ".local/share/claude-status/current").unlink(missing_ok=True)


@pytest.mark.parametrize("theirs", [True, False])
def test_the_users_own_choice_of_remote_control_outlasts_us(account, theirs):
    account.cli("setup", "claude", "--yes")
    settings = account.home / SETTINGS
    chosen = {**json.loads(settings.read_text()), "remoteControlAtStartup": theirs}
    settings.write_text(json.dumps(chosen))
    account.cli("setup", "remote-control", "--yes")
    assert json.loads(settings.read_text())["remoteControlAtStartup"] is True
    account.cli("uninstall", "--yes")
    assert json.loads(settings.read_text()) == {"remoteControlAtStartup": theirs}
