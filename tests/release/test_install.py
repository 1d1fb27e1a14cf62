"""Installed outside the checkout, as a user would. This needs the package index."""

import shutil
import subprocess
import sys

import pytest
from uv import find_uv_bin

from support.sandbox import ROOT


def uv(*arguments, cwd):
    """With no config, so that only the package's own ranges apply."""
    subprocess.run([find_uv_bin(), "--quiet", "--no-config", *arguments], cwd=cwd, check=True)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_command_runs_demo_set_setup_and_dash(sandbox, source):
    checkout, venv = sandbox.copy_plugin("checkout"), sandbox.folder / "venv"
    for name in ("README.md", "LICENSE"):
        shutil.copy(ROOT / name, checkout)
    if source == "wheel":
        uv("build", "--out-dir", sandbox.folder, cwd=checkout)  # by way of the sdist
        [package] = sandbox.folder.glob("*.whl")
    else:
        git = ["git", "-C", checkout, "-c", "user.name=test", "-c", "user.email=test@example.org"]
        for command in (["init"], ["add", "."], ["commit", "-m", "test"]):
            assert sandbox.run(*git, *command).returncode == 0
        package = f"git+file://{checkout}"
    uv("venv", "--python", sys.executable, venv, cwd=sandbox.folder)
    uv("pip", "install", "--python", venv, package, cwd=sandbox.folder)
    shutil.rmtree(checkout)
    command = venv / "bin/claude-status"

    assert sandbox.run(command, "setup", "tmux", "gemini", "--yes").returncode == 0
    assert "scripts/hook" in (sandbox.home / ".gemini/settings.json").read_text()
    server = sandbox.tmux("source-file ~/.tmux.conf\nset -g prefix C-t", load=False)
    screen = server.attach()
    screen.type(
        f"{command} set question --detail 'from a script'; {command} dash; {command} demo\n"
    )
    screen.wait_for_badges(home="question")
    screen.wait_for_text("(?s)home.*script.*from a script")
    screen.keys("Escape")
    screen.wait_for_text("api ❓.*web ✅")
    screen.press("d")
    screen.wait_for_text("detached")
