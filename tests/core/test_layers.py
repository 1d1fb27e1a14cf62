"""The layers that the architecture promises."""

import ast
import subprocess
import sys

import pytest

from support.sandbox import ROOT

PACKAGE = ROOT / "python/claude_status"
PURE_MODULES = {
    *("__future__", "collections.abc", "dataclasses", "datetime", "enum", "json", "os"),
    *("itertools", "posixpath", "re", "shlex", "typing", "zlib"),
}
PURE_FILES = [*PACKAGE.glob("core/*.py"), *PACKAGE.glob("adapters/[a-z]*.py")]
# The only members of `os` and `datetime` that they may use: these work on text alone.
TEXT_ONLY = ("os.path.basename", "os.path.dirname", "os.path.join", "datetime.fromisoformat")


@pytest.mark.parametrize("file", PURE_FILES, ids=lambda file: f"{file.parent.name}/{file.name}")
def test_the_state_machine_and_adapters_do_no_io(file):
    allowed = ("claude_status.core", f"claude_status.{file.parent.name}")
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            assert {alias.name for alias in node.names} <= PURE_MODULES
        elif isinstance(node, ast.ImportFrom):
            assert node.module in PURE_MODULES - {"os"} or node.module.startswith(allowed)
        elif isinstance(node, ast.Call):
            called = ast.unparse(node.func)
            assert called not in ("open", "print", "input", "__import__")
            assert not called.startswith(("os.", "datetime.")) or called.startswith(TEXT_ONLY)


def test_loading_the_plugin_imports_no_slow_module():
    script = f"""
import sys
sys.path.insert(0, {str(PACKAGE.parent)!r})
import claude_status.tmux.entry
print(*sys.modules)
"""
    modules = subprocess.check_output([sys.executable, "-IS", "-c", script], text=True).split()
    assert not {"re", "subprocess", "typing", "dataclasses", "json"} & {*modules}


def test_the_badge_path_and_every_help_text_need_only_the_standard_library():
    script = f"""
import sys
sys.path.insert(0, {str(PACKAGE.parent)!r})
import claude_status.tmux.entry, claude_status.tracker.main
from claude_status import adapters, commands
adapters.adapters()
print(len([commands.parser_for(name).format_help() for name in commands.COMMANDS]))
"""
    # With -S, no installed package can be imported.
    result = subprocess.run([sys.executable, "-IS", "-c", script], capture_output=True, text=True)
    assert (result.stderr, result.returncode) == ("", 0)
    assert int(result.stdout) >= 17
