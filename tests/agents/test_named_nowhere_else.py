"""What we know of an agent is in its own file or folder, so no other code names one."""

import ast
import re
from pathlib import Path

import pytest

import claude_status
from claude_status.agents import built_in, built_in_named

PACKAGE = Path(claude_status.__file__).parent
ALLOWED = {
    # The shell plugin's verbs, and taking over from that plugin
    "tracker/sources/verbs.py": {"claude"},
    "setup/shell_plugin.py": {"claude"},
    "setup/running.py": {"claude"},
    "setup/wizard.py": {"claude"},
    "cli/commands/setup.py": {"claude"},
    # Claude Code's status line
    "cli/commands/__init__.py": {"claude"},
    "cli/commands/statusline.py": {"claude"},
    "setup/status_line.py": {"claude"},
    # The demo keeps the user's CLAUDE_STATUS_… and CLAUDE_… variables out of its home
    "cli/demo/stage.py": {"claude"},
    # kiro-cli-term is a terminal wrapper that any agent can run under
    "restore/wrappers.py": {"kiro"},
    "tmux/keyboard.py": {"kiro"},
}
OUR_NAME = re.compile(r"(?im)claude[-_ ]status|@_?claude|^claude_$")
# Also as a part of snake_case or CamelCase.
WORD = r"((?<![a-zA-Z])|(?<=[a-z])(?=[A-Z]))(?i:{})s?(?![a-z]|[A-Z](?![a-z]))"
COMMON_WORDS = {"cursor"}  # these name an agent only as a whole string


def mentioned(text, ignored=frozenset()):
    text = OUR_NAME.sub("", text)
    lower = text.lower()
    return {
        spec.name
        for spec in built_in().values()
        for word in {spec.name, spec.label.lower(), *spec.programs} - ignored
        if word in lower and re.search(WORD.format(re.escape(word)), text)
    }


def named_in(source):
    """The agents in its strings, identifiers and imports. Docstrings and comments do not count."""
    nodes = list(ast.walk(ast.parse(source))) if mentioned(source) else []
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    strings = {str(n.value) for n in nodes if isinstance(n, ast.Constant) and n not in docstrings}
    members = ("id", "attr", "name", "asname", "arg", "module")
    names = {vars(node).get(member) or "" for node in nodes for member in members}
    return mentioned("\n".join(strings | names), COMMON_WORDS) | (strings & COMMON_WORDS)


def test_no_code_outside_builtin_names_an_agent():
    found = {}
    for file in set(PACKAGE.rglob("*.py")) - set(PACKAGE.glob("agents/builtin/**/*.py")):
        name = str(file.relative_to(PACKAGE))
        if agents := named_in(file.read_text(encoding="utf-8")) - ALLOWED.get(name, set()):
            found[name] = agents
    assert found == {}


@pytest.mark.parametrize(
    ("source", "agents"),
    [
        ('kind == "cursor"', {"cursor"}),
        ('say(f"Restart Codex {now}")', {"codex"}),
        ("is_claude = OpenCodeReader", {"claude", "opencode"}),
        ("from claude_status.agents.builtin.pi import spec", {"pi"}),
        ('"""As Codex does."""\ncursor = PIPE(PID, "@claude_status", "claude-status")', set()),
    ],
)
def test_what_counts_as_naming_an_agent(source, agents):
    assert named_in(source) == agents


def test_each_agent_is_found_by_its_own_name():
    assert {name: built_in_named(name) for name in built_in()} == built_in()
    assert built_in_named("_providers") is None
