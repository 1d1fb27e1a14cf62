"""`update`, with stand-ins for npm, Homebrew and curl. tests/live has the real npm."""

import pytest

from support import manual

NPM = "prefix/lib/node_modules/@anthropic-ai/claude-code/bin/claude.exe"
CASK = "brew/Caskroom/claude-code@latest/2.1.220/claude"
FORMULA = "brew/Cellar/claude-code/2.1.220/libexec/lib/node_modules/claude-code/cli.js"
NATIVE = ".local/share/claude/versions/2.1.220"
INFO = (
    '{"casks": [{"version": "2.1.358,7"}], "formulae": []}',
    '{"casks": [], "formulae": [{"versions": {"stable": "2.1.358"}}]}',
)
UPDATE = 'echo "${0##*/} $*" >>~/ran; test -e ~/stuck || echo 2.1.358 >~/version'
ONLINE = "test ! -e ~/offline || { echo 'no such host' >&2; exit 6; }"


def install(sandbox, path):
    (sandbox.home / "version").write_text("2.1.220\n")
    program = sandbox.home / path
    program.parent.mkdir(parents=True)
    script = f'case $1 in --version) echo "$(cat ~/version) (Claude Code)" ;; *) {UPDATE} ;; esac'
    sandbox.program("claude", script).rename(program)
    (sandbox.bin / "claude").symlink_to(program)
    sandbox.program("npm", f"{ONLINE}; case $1 in view) echo 2.1.358 ;; *) {UPDATE} ;; esac")
    sandbox.program(
        "curl", f'{ONLINE}; case "$*" in */stable) echo 2.1.220 ;; *) echo 2.1.358; esac'
    )
    info = f"case $3 in --cask) echo '{INFO[0]}' ;; *) echo '{INFO[1]}' ;; esac"
    sandbox.program("brew", f"case $1 in update) {ONLINE} ;; info) {info} ;; *) {UPDATE} ;; esac")


def ran(sandbox):
    file = sandbox.home / "ran"
    return file.read_text().replace(str(sandbox.home), "~").strip() if file.exists() else ""


@pytest.mark.parametrize(
    ("path", "command"),
    [
        (NPM, "npm install --global --prefix ~/prefix @anthropic-ai/claude-code@2.1.358"),
        (CASK, "brew upgrade --cask claude-code@latest"),
        (FORMULA, "brew upgrade --formula claude-code"),
        (NATIVE, "claude update"),
        (
            "brew/Cellar/node@22/22.1.0/lib/node_modules/claude-code/cli.js",
            "npm install --global --prefix ~/brew/Cellar/node@22/22.1.0 claude-code@2.1.358",
        ),
    ],
)
def test_it_updates_the_way_it_was_installed_but_not_offline(sandbox, path, command):
    install(sandbox, path)
    (sandbox.home / "offline").touch()
    result = sandbox.cli("update", "claude", "--yes", check=False)
    assert (result.returncode, ran(sandbox)) == (1, "")
    assert "(no such host); are you offline?" in result.stderr
    (sandbox.home / "offline").unlink()
    said = sandbox.cli("update", "claude", "--yes").stdout
    assert all(words in said for words in ("2.1.220 is", "newest is 2.1.358", "now 2.1.358"))
    assert "up to date" in sandbox.cli("update", "claude", "--yes").stdout
    assert ran(sandbox) == command


def test_it_asks_first(sandbox, terminal):
    install(sandbox, NATIVE)
    assert "pass --yes" in sandbox.cli("update", "claude", check=False).stderr
    user = terminal(sandbox.root / "scripts/claude-status", "update", "claude")
    user.wait_for(r"claude.? update`\? \[y/N\]")
    user.type("\n")
    assert (user.process.wait(20), ran(sandbox)) == (0, "")


def test_it_keeps_to_the_stable_channel(sandbox):
    install(sandbox, NATIVE)
    (sandbox.home / ".claude").mkdir()
    (sandbox.home / ".claude/settings.json").write_text('{"autoUpdatesChannel": "stable"}')
    assert "up to date" in sandbox.cli("update", "claude", "--yes").stdout


@pytest.mark.parametrize(
    ("path", "fault", "words"),
    [
        (".bun/install/global/node_modules/claude-code/cli.js", "", "another package manager"),
        (".local/share/mise/installs/claude/2.1.220/claude", "", "not from npm, Homebrew or"),
        (NATIVE, "portal", '"<html>\\n" is no version'),
    ],
)
def test_in_doubt_it_runs_nothing(sandbox, path, fault, words):
    install(sandbox, path)
    if fault:
        sandbox.program("curl", "echo '<html>'")
    result = sandbox.cli("update", "claude", "--yes", check=False)
    assert (result.returncode, ran(sandbox)) == (1, "")
    assert words in result.stderr


def test_an_updater_that_changes_nothing_is_a_failure(sandbox):
    install(sandbox, NPM)
    (sandbox.home / "stuck").touch()
    assert "left it at 2.1.220" in sandbox.cli("update", "claude", "--yes", check=False).stderr


def test_it_takes_an_agent_from_a_users_file_but_no_other_target_of_setup(sandbox):
    install(sandbox, "prefix/lib/node_modules/wren/cli.js")
    (sandbox.bin / "claude").rename(sandbox.bin / "wren")
    manual.write(sandbox.home, "wren", manual.WREN)
    refusal = sandbox.cli("update", "tmux", check=False).stderr
    assert 'unknown agent "tmux"' in refusal
    assert refusal.endswith(", wren\n")
    sandbox.cli("update", "wren", "--yes")
    assert ran(sandbox) == "npm install --global --prefix ~/prefix wren@2.1.358"
