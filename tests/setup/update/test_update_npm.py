"""`update`, with the npm on PATH and a registry on loopback."""

import json
import shutil
import sys
from datetime import datetime, timezone
from pathlib import Path

import pytest

from support import manual, npm_registry
from support.waiting import wait_for

PACKAGE = "@anthropic-ai/claude-code"
OLD, STABLE, NEW = "2.1.220", "2.1.300", "2.1.358"

pytestmark = pytest.mark.skipif(not shutil.which("npm"), reason="npm is not installed")


def saying(version):
    return f"#!/bin/sh\necho '{version} (Claude Code)'\n"


@pytest.fixture
def registry(sandbox):
    for name in ("npm", "node"):
        (sandbox.bin / name).symlink_to(shutil.which(name))
    with npm_registry.serving(sandbox.home) as registry:
        for version, tag in ((OLD, "old"), (STABLE, "stable"), (NEW, "latest")):
            registry.publish_agent(PACKAGE, "claude", version, saying(version), tags=[tag])
        yield registry


def install(sandbox, wanted=f"{PACKAGE}@{OLD}", program="claude", is_global=True):
    prefix, scope = sandbox.home / "prefix", ["--global"] if is_global else []
    done = sandbox.run(
        "npm", "install", *scope, "--dangerously-allow-all-scripts", "--prefix", prefix, wanted
    )
    assert done.returncode == 0, done.stderr
    (sandbox.bin / program).unlink(missing_ok=True)
    (sandbox.bin / program).symlink_to(prefix / ("bin" if scope else "node_modules/.bin") / program)
    configure(sandbox, "strict-allow-scripts=true")  # so npm 11, too, runs no script unasked


def configure(sandbox, line):
    with open(sandbox.home / ".npmrc", "a") as settings:
        print(line, file=settings)


def set_up_claude(sandbox, file, **settings):
    (sandbox.home / ".claude").mkdir(exist_ok=True)
    (sandbox.home / ".claude" / file).write_text(json.dumps(settings))


def update(sandbox, name="claude"):
    """The result, and the version that then runs."""
    result = sandbox.cli("update", name, "--yes", check=False, timeout=200)
    assert not list(sandbox.home.glob(".local/share/claude-status/update-*"))
    running = sandbox.run(name, "--version")
    assert running.returncode == 0, running.stdout + result.stdout + result.stderr
    return result, running.stdout.split()[0]


@pytest.mark.parametrize("is_global", [True, False], ids=["global", "project"])
def test_the_install_script_runs(sandbox, registry, is_global):
    install(sandbox, is_global=is_global)
    result, version = update(sandbox)
    assert (result.returncode, version) == (0, NEW), result.stderr
    assert "up to date" in update(sandbox)[0].stdout


def test_it_mends_a_placeholder(sandbox, registry):
    install(sandbox, f"{PACKAGE}@{NEW}")
    (sandbox.bin / "claude").write_text(f"#!/bin/sh\necho '{NEW} is not installed'; exit 1\n")
    assert update(sandbox)[1] == NEW


@pytest.mark.parametrize("cause", ["ignore-scripts", "broken release"])
def test_a_version_that_would_not_start_replaces_nothing(sandbox, registry, cause):
    install(sandbox)
    if cause == "ignore-scripts":
        configure(sandbox, "ignore-scripts=true")
    else:
        script = '#!/bin/sh\nmkdir "${CLAUDE_CONFIG_DIR:-$HOME/.claude}"; echo 2.1.400; exit 1\n'
        registry.publish_agent(PACKAGE, "claude", "2.1.400", script)
    result, version = update(sandbox)
    assert (result.returncode, version) == (1, OLD)
    assert "claude does not start" in result.stderr
    assert not (sandbox.home / ".claude").exists()


@pytest.mark.parametrize(
    ("file", "settings"),
    [
        ("settings.json", {"autoUpdatesChannel": "stable"}),
        ("remote-settings.json", {"requiredMaximumVersion": "2.1.350"}),
    ],
)
def test_it_keeps_to_the_channel_and_the_maximum(sandbox, registry, file, settings):
    install(sandbox)
    set_up_claude(sandbox, file, **settings)
    assert update(sandbox)[1] == STABLE


def test_it_takes_the_newest_that_npm_finds_old_enough(sandbox, registry):
    install(sandbox)
    now = datetime.now(timezone.utc).isoformat()
    registry.publish_agent(PACKAGE, "claude", "2.1.400", saying("2.1.400"), at=now)
    knows_ages = sandbox.run("npm", "config", "get", "min-release-age").stdout != "undefined\n"
    configure(sandbox, "min-release-age=7" if knows_ages else "before=2021-01-01")
    result, version = update(sandbox)
    assert (f"The newest is {NEW}" in result.stdout, version) == (True, NEW)


def test_a_refusal_is_not_called_being_offline(sandbox, registry):
    install(sandbox)
    registry.refusal = 403
    said = update(sandbox)[0].stderr
    assert ("403" in said, "offline" in said) == (True, False)
    registry.shutdown()
    registry.server_close()
    assert "are you offline?" in update(sandbox)[0].stderr


def test_an_alias_is_not_replaced_by_the_package_of_that_name(sandbox, registry):
    registry.publish_agent("claude", "claude", "9.0.0", saying("9.0.0"))
    install(sandbox, f"claude@npm:{PACKAGE}@{OLD}")
    result, version = update(sandbox)
    assert (f"is an alias of {PACKAGE}" in result.stderr, version) == (True, OLD)


def test_it_takes_an_agent_from_a_users_file_but_no_other_target_of_setup(sandbox, registry):
    for version in (OLD, NEW):
        registry.publish_agent("wren", "wren", version, saying(version))
    install(sandbox, f"wren@{OLD}", "wren")
    manual.write(sandbox.home, "wren", manual.WREN)
    refusal = sandbox.cli("update", "tmux", check=False).stderr
    assert 'unknown agent "tmux"' in refusal
    assert refusal.endswith(", wren\n")
    assert update(sandbox, "wren")[1] == NEW


def test_it_goes_on_to_restart_what_it_has_outdated(desk, registry):
    source = Path(manual.__file__).with_name("resumable.py").read_text()
    for version in (NEW, "3.0.0"):
        script = f"#!{sys.executable} -IS\n{source.replace(NEW, version)}"
        registry.publish_agent("@google/gemini-cli", "gemini", version, script)
    install(desk.sandbox, f"@google/gemini-cli@{NEW}", "gemini")
    agent = desk.start(command="gemini", then=("prompt", "start", "box"))
    wait_for(lambda: int(desk.sandbox.run("ps", "-o", "etime=", agent["pid"]).stdout[-3:]) > 2)
    said = desk.server.cli("update", "gemini", "--yes", timeout=200).stdout
    assert "is now 3.0.0" in said
    assert said.endswith(": restarted\n")
    assert [note["session"] for note in desk.resumes()] == [agent["session"]]
