"""Every command that we print runs as printed, however we were installed."""

import ast
import os
import re
import subprocess

import pytest

from claude_status.cli.commands import COMMANDS
from claude_status.system import invocation, paths
from claude_status.system.version import version_text
from support.commands import Account, as_a_command
from support.sandbox import ROOT

PACKAGE = ROOT / "python/claude_status"
NAMES = "|".join(COMMANDS)
# The bare name before a command, a flag or a computed word; or a command that lacks even the name.
BARE = re.compile(rf"(?<![\w/.=-])claude-status (?:(?:{NAMES})\b|-|\{{\}})|`(?:{NAMES}) -")
# Text that is no advice to this machine's user, by the start of its file's name.
EXEMPT = {
    "cli/demo/": "",  # the demo's shell has us on PATH
    "system/ssh.py": "exec claude-status",  # runs on another machine, after a search for us
    "agents/recipes.py": "// Written by",  # a comment, in a file that machines share
    "setup/shell_plugin.py": "# replaced by",  # the same
    "tmux/snapshot.py": "claude-status sidebar",  # the title of a pane
}


def texts(tree):
    """The strings of a module, but for docstrings and what the parser respells in --help."""
    skipped = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            skipped.add(node.value)
        elif isinstance(node, ast.keyword) and node.arg in ("help", "prog"):
            skipped.update(ast.walk(node))
        elif isinstance(node, ast.JoinedStr) and node not in skipped:
            yield "".join(p.value if isinstance(p, ast.Constant) else "{}" for p in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in skipped:
            yield node.value


def bare_mentions(source):
    return sorted({text for text in texts(ast.parse(source)) if BARE.search(text)})


def test_the_search_finds_each_form_of_a_bare_command():
    source = """
        "A docstring may say claude-status doctor"
        say("run `claude-status doctor`", f"claude-status {verb} it", "try `restore --yes`")
        say("update claude-status there", "claude-status: failed", f"`{command('doctor')}`")
    """
    found = bare_mentions(re.sub(r"(?m)^ +", "", source))
    assert found == ["claude-status {} it", "run `claude-status doctor`", "try `restore --yes`"]


def test_no_text_has_a_bare_command():
    """Use `command` or `quoted` of system/invocation.py."""
    found = []
    for file in filter(os.path.isfile, PACKAGE.rglob("*")):
        name = str(file.relative_to(PACKAGE))
        allowed = [part for start, part in EXEMPT.items() if name.startswith(start)]
        mentions = []
        if file.suffix == ".py" and re.search("claude-status |`[a-z]+ -", file.read_text()):
            mentions = bare_mentions(file.read_text())
        elif file.suffix in (".html", ".js"):  # the server respells <code> in HTML
            text = file.read_text()
            text = text.replace("<code>claude-status ", "") if file.suffix == ".html" else text
            lines = (line for line in text.splitlines() if not line.lstrip().startswith("//"))
            mentions = list(filter(BARE.search, lines))
        found += [(name, text) for text in mentions if not any(part in text for part in allowed)]
    assert found == []


def test_no_help_has_a_bare_command(tmp_path):
    account = Account(tmp_path)
    for arguments in ([], *([name] for name in COMMANDS)):
        shown = account.cli(*arguments, "--help").stdout
        assert f"usage: {paths.COMMAND} " in shown
        assert not re.search(rf"(?<!/)claude-status ({NAMES})\b", shown)


def plugin(folder, version):
    """Another copy, as far as PATH can tell."""
    (folder / "scripts").mkdir(parents=True)
    (folder / "plugin.json").write_text(f'{{"version": "{version}"}}')
    (folder / "scripts/claude-status").write_text(f'#!/bin/sh\necho {version} "$@"\n')
    (folder / "scripts/claude-status").chmod(0o755)
    return folder / "scripts"


@pytest.fixture
def account(tmp_path, monkeypatch):
    """We are installed in a folder that needs quoting, in a home that does too."""
    account = Account(tmp_path)
    scripts = plugin(account.home / "it's here", version_text())
    monkeypatch.setattr(paths, "ROOT", str(scripts.parent))
    monkeypatch.setattr(paths, "COMMAND", str(scripts / "claude-status"))
    return account


def spelled(account, *folders, **env):
    """The command, once a shell with this PATH has shown that it runs our version."""
    env = {**account.env, "PATH": ":".join(map(str, [*folders, account.bin])), **env}
    with as_a_command(env):
        line = invocation.command("doctor")
    ran = subprocess.run(["/bin/sh", "-c", line], env=env, capture_output=True, text=True)
    assert ran.stdout == f"{version_text()} doctor\n"
    return line


def test_the_name_is_bare_only_if_it_leads_to_us(account):
    assert spelled(account).startswith("~/")
    (account.bin / "claude-status").symlink_to(paths.COMMAND)
    assert spelled(account) == "claude-status doctor"
    assert spelled(account, plugin(account.folder / "twin", version_text())).startswith("claude")
    assert spelled(account, plugin(account.folder / "stale", "1.0.0")).startswith("~/")
    assert spelled(account, plugin(account.folder / "other", "")).startswith("~/")


def test_a_folder_that_only_an_agent_or_a_venv_put_on_path_does_not_count(account):
    lent = plugin(account.home / ".claude/plugins/cache/ours", version_text())
    assert spelled(account, lent).startswith("~/")
    venv = plugin(account.home / "venv", version_text())
    (venv.parent / "pyvenv.cfg").touch()
    assert spelled(account, venv).startswith("~/")
    assert spelled(account, venv, VIRTUAL_ENV=str(venv.parent)) == "claude-status doctor"
