"""`update`, with stand-ins for Homebrew, curl and an agent's own updater."""

import json
import plistlib

import pytest

from claude_status.agents import built_in
from claude_status.core.errors import UserError
from claude_status.core.fields import replace
from claude_status.setup.update import policy
from claude_status.setup.update.installers import installer_of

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
        (CASK, "brew upgrade --cask claude-code@latest"),
        (FORMULA, "brew upgrade --formula claude-code"),
        (NATIVE, "claude update"),
    ],
)
def test_it_updates_the_way_it_was_installed_but_not_offline(sandbox, update, path, command):
    install(sandbox, path)
    (sandbox.home / "offline").touch()
    result = update()
    assert (result.returncode, ran(sandbox)) == (1, "")
    assert "(no such host); are you offline?" in result.stderr
    (sandbox.home / "offline").unlink()
    status, said, _ = update()
    assert status == 0
    assert all(words in said for words in ("2.1.220 is", "newest is 2.1.358", "now 2.1.358"))
    assert "up to date" in update().stdout
    assert ran(sandbox) == command


def test_it_asks_first(sandbox, terminal):
    install(sandbox, NATIVE)
    assert "pass --yes" in sandbox.cli("update", "claude", check=False).stderr
    user = terminal(sandbox.root / "scripts/claude-status", "update", "claude")
    user.wait_for(r"claude.? update`\? \[y/N\]")
    user.type("\n")
    assert (user.process.wait(20), ran(sandbox)) == (0, "")


def test_it_keeps_to_the_stable_channel(sandbox, update):
    install(sandbox, NATIVE)
    (sandbox.home / ".claude").mkdir()
    (sandbox.home / ".claude/settings.json").write_text('{"autoUpdatesChannel": "stable"}')
    assert "up to date" in update().stdout


@pytest.mark.parametrize(
    ("path", "fault", "words"),
    [
        (".bun/install/global/node_modules/claude-code/cli.js", "", "another package manager"),
        (".local/share/mise/installs/claude/2.1.220/claude", "", "not from npm, Homebrew or"),
        (NATIVE, "portal", '"<html>\\n" is no version'),
    ],
)
def test_in_doubt_it_runs_nothing(sandbox, update, path, fault, words):
    install(sandbox, path)
    if fault:
        sandbox.program("curl", "echo '<html>'")
    result = update()
    assert (result.returncode, ran(sandbox)) == (1, "")
    assert words in result.stderr


def test_an_updater_that_changes_nothing_is_a_failure(sandbox, update):
    install(sandbox, CASK)
    (sandbox.home / "stuck").touch()
    assert "left it at 2.1.220" in update().stderr


def test_a_placeholder_is_mended_though_it_names_the_newest_version(sandbox, update):
    install(sandbox, CASK)
    placeholder = "test -e ~/ran || { echo '2.1.358 is not installed'; exit 1; }"
    sandbox.program("claude", f"{placeholder}; cat ~/version")
    assert update().stdout.endswith("is now 2.1.358.\n")


def test_a_program_that_no_longer_starts_is_a_failure(sandbox, update):
    install(sandbox, NATIVE)
    broken = "test -e ~/ran && { echo 2.1.358; exit 1; }"
    sandbox.program("claude", f"{broken}; case $1 in update) : >~/ran ;; *) echo 2.1.220; esac")
    result = update()
    assert (result.returncode, "does not start" in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("path", "receipt", "command"),
    [
        (FORMULA, "Cellar/claude-code/2.1.220", "--formula acme/tools/claude-code"),
        (CASK, "Caskroom/claude-code@latest/.metadata", "--cask acme/tools/claude-code@latest"),
    ],
)
def test_a_package_from_a_tap_is_named_with_its_tap(sandbox, update, path, receipt, command):
    install(sandbox, path)
    (sandbox.home / "brew" / receipt).mkdir(exist_ok=True)
    source = json.dumps({"source": {"tap": "acme/tools"}})
    (sandbox.home / "brew" / receipt / "INSTALL_RECEIPT.json").write_text(source)
    assert update().returncode == 0
    assert ran(sandbox) == f"brew upgrade {command}"


def test_homebrew_installs_nothing_above_the_maximum(sandbox, update):
    install(sandbox, CASK)
    (sandbox.home / ".claude").mkdir()
    (sandbox.home / ".claude/remote-settings.json").write_text(
        '{"requiredMaximumVersion": "2.1.300"}'
    )
    said = update().stderr
    assert ("no version above 2.1.300" in said, ran(sandbox)) == (True, "")


def test_what_homebrews_node_holds_is_npms():
    program = "/brew/Cellar/node@22/22.1.0/lib/node_modules/claude-code/cli.js"
    assert installer_of(built_in()["claude"], program).name == "npm"


@pytest.fixture
def settings(tmp_path, monkeypatch):
    """Writes a file of Claude's, and returns the policy."""
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("CLAUDE_CONFIG_DIR", "DISABLE_UPDATES"):
        monkeypatch.delenv(name, raising=False)
    spec = built_in()["claude"]
    rules = spec.updates.settings._replace(managed_folders=[tmp_path / "managed"])
    spec = replace(spec, updates=spec.updates._replace(settings=rules))
    monkeypatch.setattr(policy, "MAC_PROFILES", tmp_path / "profiles")

    def write(path, **members):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        is_plist = path.endswith(".plist")
        content = plistlib.dumps(members) if is_plist else json.dumps(members).encode()
        (tmp_path / path).write_bytes(content)
        return policy.policy_of(spec)

    return write


@pytest.mark.parametrize(
    "path",
    [
        "managed/managed-settings.json",
        "managed/managed-settings.d/10-versions.json",
        "profiles/com.anthropic.claudecode.plist",
    ],
)
def test_an_administrators_settings_come_before_the_users(settings, path):
    users = settings(
        ".claude/settings.json", autoUpdatesChannel="latest", requiredMaximumVersion="1"
    )
    assert users == ("latest", "")
    managed = settings(path, autoUpdatesChannel="stable", requiredMaximumVersion="2.1.300")
    assert managed == ("stable", "2.1.300")


def test_updates_can_be_turned_off(settings, monkeypatch):
    with pytest.raises(UserError, match="DISABLE_UPDATES"):
        settings(".claude/settings.json", env={"DISABLE_UPDATES": "1"})
    assert settings(".claude/settings.json", env={"DISABLE_AUTOUPDATER": "1"}) == ("latest", "")
    monkeypatch.setenv("DISABLE_UPDATES", "true")
    with pytest.raises(UserError, match="DISABLE_UPDATES"):
        settings(".claude/settings.json")
