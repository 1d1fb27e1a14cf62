"""`update`, with the npm on PATH and a registry on loopback.

Each run of npm costs a third of a second, so related checks share a test.
"""

import json
import os
import shutil
import sys
from datetime import datetime, timezone
from pathlib import Path
from unittest import mock

import pytest

from claude_status.agents import built_in
from claude_status.cli.commands import update as command
from claude_status.core.errors import UserError
from claude_status.setup.update.installers import installer_of
from claude_status.setup.update.policy import policy_of
from support import manual, npm_registry
from support.waiting import wait_for

PACKAGE = "@anthropic-ai/claude-code"
CLAUDE = built_in()["claude"]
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


def install(sandbox, script=None, name=PACKAGE, program="claude", alias=""):
    """Lays the old version out as `npm install --global` does."""
    package = sandbox.home / "prefix/lib/node_modules" / (alias or name)
    package.mkdir(parents=True)
    about = {"name": name, "version": OLD, "bin": {program: "program"}}
    (package / "package.json").write_text(json.dumps(about))
    (package / "program").write_text(script or saying(OLD))
    (package / "program").chmod(0o755)
    link = sandbox.home / "prefix/bin" / program
    link.parent.mkdir()
    link.symlink_to(os.path.relpath(package / "program", link.parent))
    (sandbox.bin / program).unlink(missing_ok=True)
    (sandbox.bin / program).symlink_to(link)
    configure(sandbox, "strict-allow-scripts=true")  # so npm 11, too, runs no script unasked
    return str(link)


def configure(sandbox, line):
    with open(sandbox.home / ".npmrc", "a") as settings:
        print(line, file=settings)


def set_up_claude(sandbox, file, **settings):
    (sandbox.home / ".claude").mkdir(exist_ok=True)
    (sandbox.home / ".claude" / file).write_text(json.dumps(settings))


def version_that_runs(sandbox, program="claude"):
    assert not list(sandbox.home.glob(".local/share/claude-status/update-*"))
    running = sandbox.run(program, "--version")
    assert running.returncode == 0, running.stdout
    return running.stdout.split()[0]


def test_a_version_that_would_not_start_replaces_nothing(sandbox, registry, update):
    npm = installer_of(CLAUDE, install(sandbox))
    script = '#!/bin/sh\nmkdir "${CLAUDE_CONFIG_DIR:-$HOME/.claude}"; echo 2.1.400; exit 1\n'
    registry.publish_agent(PACKAGE, "claude", "2.1.400", script)
    with mock.patch.object(command, "installer_of", return_value=npm):  # it keeps npm's settings
        result = update()
    assert (result.returncode, version_that_runs(sandbox)) == (1, OLD)
    assert "claude does not start" in result.stderr
    assert not (sandbox.home / ".claude").exists()
    configure(sandbox, "ignore-scripts=true")
    with pytest.raises(UserError, match="claude does not start"):
        npm.rehearse(NEW)


def test_the_newest_keeps_to_the_settings_and_a_refusal_is_not_offline(sandbox, registry, update):
    npm = installer_of(CLAUDE, install(sandbox))

    def newest():
        return npm.newest(policy_of(CLAUDE))

    for file, settings in [
        ("settings.json", {"autoUpdatesChannel": "stable"}),
        ("remote-settings.json", {"requiredMaximumVersion": "2.1.350"}),
    ]:
        set_up_claude(sandbox, file, **settings)
        assert newest() == STABLE
        set_up_claude(sandbox, file)

    now = datetime.now(timezone.utc).isoformat()
    registry.publish_agent(PACKAGE, "claude", "2.1.400", saying("2.1.400"), at=now)
    knows_ages = sandbox.run("npm", "config", "get", "min-release-age").stdout != "undefined\n"
    configure(sandbox, "min-release-age=7" if knows_ages else "before=2021-01-01")
    assert newest() == NEW

    registry.refusal = 403
    with pytest.raises(UserError, match="403") as refusal:
        newest()
    assert "offline" not in str(refusal.value)
    registry.shutdown()
    registry.server_close()
    with pytest.raises(UserError, match="are you offline"):
        newest()


def test_an_alias_is_not_replaced_by_the_package_of_that_name(sandbox, registry, update):
    registry.publish_agent("claude", "claude", "9.0.0", saying("9.0.0"))
    install(sandbox, alias="claude")
    assert f"is an alias of {PACKAGE}" in update().stderr
    assert version_that_runs(sandbox) == OLD


def test_it_takes_a_users_agent_in_a_project_but_no_other_target_of_setup(sandbox, registry):
    for version in (OLD, NEW):
        registry.publish_agent("wren", "wren", version, saying(version))
    prefix, allow = sandbox.home / "prefix", "--dangerously-allow-all-scripts"
    done = sandbox.run("npm", "install", allow, "--prefix", prefix, f"wren@{OLD}")
    assert done.returncode == 0, done.stderr
    (sandbox.bin / "wren").symlink_to(prefix / "node_modules/.bin/wren")
    configure(sandbox, "strict-allow-scripts=true")
    manual.write(sandbox.home, "wren", manual.WREN)
    refusal = sandbox.cli("update", "tmux", check=False).stderr
    assert 'unknown agent "tmux"' in refusal
    assert refusal.endswith(", wren\n")
    sandbox.cli("update", "wren", "--yes", timeout=200)
    assert version_that_runs(sandbox, "wren") == NEW


def test_the_install_script_runs_and_then_what_is_outdated_restarts(desk, registry):
    source = Path(manual.__file__).with_name("resumable.py").read_text()
    script = f"#!{sys.executable} -IS\n{source}"
    registry.publish_agent("@google/gemini-cli", "gemini", "3.0.0", script.replace(NEW, "3.0.0"))
    install(desk.sandbox, script, "@google/gemini-cli", "gemini")
    agent = desk.start(command="gemini", then=("prompt", "start", "box"))
    wait_for(lambda: int(desk.sandbox.run("ps", "-o", "etime=", agent["pid"]).stdout[-3:]) > 2)
    said = desk.server.cli("update", "gemini", "--yes", timeout=200).stdout
    assert "is now 3.0.0" in said
    assert not list(desk.sandbox.home.glob(".local/share/claude-status/update-*"))
    assert said.endswith(": restarted\n")
    assert [note["session"] for note in desk.resumes()] == [agent["session"]]
