"""Installed outside the checkout, as a user would. This needs the package index."""

import shutil
import subprocess
import sys
from pathlib import Path

from uv import find_uv_bin

from support.sandbox import ROOT


def uv(*arguments, cwd):
    """With no config, so that only the package's own ranges apply."""
    subprocess.run([find_uv_bin(), "--quiet", "--no-config", *arguments], cwd=cwd, check=True)


def files_in(package):
    """Each file's content, and whether it can be run."""
    files = filter(Path.is_file, package.rglob("*"))
    return {f.relative_to(package): (f.read_bytes(), f.stat().st_mode & 0o100) for f in files}


def test_an_installed_command_runs_demo_set_setup_and_dash(sandbox):
    """From a wheel. An install from git has the same files, so it is not run as well."""
    checkout, venv = sandbox.copy_plugin("checkout"), sandbox.folder / "venv"
    for name in ("README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, checkout)
    git = ["git", "-C", checkout, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (
        ["init"],
        ["config", "core.compression", "0"],
        ["add", "."],
        ["commit", "-m", "test"],
    ):
        assert sandbox.run(*git, *command).returncode == 0
    uv("build", "--out-dir", sandbox.folder, cwd=checkout)  # by way of the sdist
    uv("venv", "--python", sys.executable, venv, cwd=sandbox.folder)
    install = ["pip", "install", "--python", venv]
    uv(*install, *sandbox.folder.glob("*.whl"), cwd=sandbox.folder)
    uv(*install, "--no-deps", "--target", "from-git", f"git+file://{checkout}", cwd=sandbox.folder)
    [installed] = venv.glob("lib/*/site-packages/claude_status")
    assert files_in(sandbox.folder / "from-git/claude_status") == files_in(installed)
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
