"""The layers that the architecture promises."""

import ast
import re
import subprocess
import sys
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from claude_status.agents import specs
from support.sandbox import ROOT

PACKAGE = ROOT / "python/claude_status"
FILES = sorted(set(PACKAGE.rglob("*.py")) - set(PACKAGE.glob("__*__.py")))
LAYERS = ["core", "screen", "agents", "system", "tmux", "tracker", "protocol", "client"]
LAYERS += ["answering", "work", "restore", "features", "views", "setup", "service", "cli"]
# Of the layers above it, those that a layer must do without.
SHUNS = {
    "system": {"agents"},
    "tmux": {"agents"},
    "protocol": {"tracker"},
    "client": {"tracker"},
    "answering": {"agents", "tracker"},
    "work": {"tracker"},
    "features": {"client", "answering", "work"},
    "views": {"agents", "tracker", "restore", "features"},
    "setup": {"tracker", "features"},
    "cli": {"tracker", "features", "service"},
}
# The parts of restore/ and features/ that run in the tracker. The rest runs in commands.
IN_THE_TRACKER = ("restore/record/", "restore/restart/queue.py", "features/")
PURE_MODULES = {"__future__", "collections.abc", "_datetime", "enum", "fnmatch"}
PURE_MODULES |= {"functools", "hashlib", "itertools", "json", "os", "posixpath", "re", "shlex"}
PURE_MODULES |= {"difflib", "sys", "unicodedata", "string", "textwrap", "typing", "zlib", "_blake2"}
# The only members of `os` and `datetime` that they may use: these work on text alone.
TEXT_ONLY = ("os.path.basename", "os.path.dirname", "os.path.join", "os.path.isabs", "os.fsencode")
TEXT_ONLY += ("datetime.fromisoformat",)


def name_of(file):
    return str(file.relative_to(PACKAGE))


def layer_of(file):
    return file.relative_to(PACKAGE).parts[0].removesuffix(".py")


@cache
def all_nodes(file):
    return list(ast.walk(ast.parse(file.read_text())))


def nodes(file, kind=ast.AST):
    return [node for node in all_nodes(file) if isinstance(node, kind)]


def imports(file):
    """Each dotted name, also from inside a function."""
    names = {alias.name for node in nodes(file, ast.Import) for alias in node.names}
    for node in nodes(file, ast.ImportFrom):
        assert node.level == 0, "a relative import would hide its layer"
        names |= {f"{node.module}.{alias.name}" for alias in node.names}
    return names


def own_imports(file):
    ours = (name for name in imports(file) if name.startswith("claude_status."))
    return {name.removeprefix("claude_status.") for name in ours}


@pytest.mark.parametrize("file", FILES, ids=name_of)
def test_a_layer_imports_only_from_those_above_it(file):
    layer = layer_of(file)
    allowed = set(LAYERS[: LAYERS.index(layer) + 1]) - SHUNS.get(layer, set())
    assert {name.partition(".")[0] for name in own_imports(file)} <= allowed


@pytest.mark.parametrize(
    "file", [file for file in FILES if layer_of(file) in ("restore", "features")], ids=name_of
)
def test_the_tracker_is_known_by_its_interface_or_through_the_client(file):
    used = {name for name in own_imports(file) if name.startswith(("tracker", "client"))}
    way = "tracker.interface." if name_of(file).startswith(IN_THE_TRACKER) else "client"
    assert {name for name in used if not name.startswith(way)} == set()


def module_of(name):
    """The file that `name` is, or is defined in."""
    path = PACKAGE.joinpath(*name.split("."))
    files = (path.with_suffix(".py"), path / "__init__.py")
    return next(filter(Path.exists, files), None) or module_of(name.rpartition(".")[0])


def test_no_files_import_each_other_in_a_circle():
    """Imports inside a function, or for types alone, count too."""
    graph = {name_of(file): {name_of(module_of(n)) for n in own_imports(file)} for file in FILES}
    assert len(list(TopologicalSorter(graph).static_order())) >= len(FILES)


def test_the_evidence_trail_is_only_kept_and_printed():
    users = {name_of(file) for file in FILES if re.search(r'[."]evidence\b', file.read_text())}
    assert users == {"tracker/agent.py", "service/handlers/health.py", "cli/commands/explain.py"}


def test_the_tracker_and_the_features_name_no_agent():
    """But the shell plugin's verbs stand for Claude's hooks."""
    for file in FILES:
        if layer_of(file) not in ("agents", "setup", "cli") and file.name != "verbs.py":
            words = {node.value for node in nodes(file, ast.Constant)}
            assert not words & specs().keys(), name_of(file)


@pytest.mark.parametrize(
    "file",
    [
        *PACKAGE.glob("core/*.py"),
        *PACKAGE.glob("screen/[!t]*.py"),
        *PACKAGE.glob("agents/[a-z]*.py"),
        *PACKAGE.glob("agents/builtin/**/*.py"),
    ],
    ids=name_of,
)
def test_the_core_and_the_agents_do_no_io(file):
    for name in imports(file):
        module = name if name in PURE_MODULES else name.rpartition(".")[0]
        assert module in PURE_MODULES or name.startswith("claude_status."), name
    for node in nodes(file, ast.Call):
        called = ast.unparse(node.func)
        assert called not in ("open", "print", "input", "__import__")
        assert not called.startswith(("os.", "datetime.", "sys.")) or called.startswith(TEXT_ONLY)


def test_the_hooks_first_list_of_variables_is_the_specs():
    from claude_status.service.main import hook_variables

    assert (ROOT / "scripts/hook-variables.txt").read_text() == hook_variables()


def test_loading_the_plugin_imports_no_slow_module():
    script = f"""
import sys
sys.path.insert(0, {str(PACKAGE.parent)!r})
import claude_status.tmux.entry
print(*sys.modules)
"""
    modules = subprocess.check_output([sys.executable, "-IS", "-c", script], text=True).split()
    assert not {"re", "subprocess", "typing", "dataclasses", "json"} & {*modules}


def test_the_tracker_imports_no_large_module():
    script = f"""
import sys
sys.path.insert(0, {str(PACKAGE.parent)!r})
import claude_status.service.launch, claude_status.service.main
claude_status.agents.specs()
print(*sys.modules)
"""
    modules = subprocess.check_output([sys.executable, "-IS", "-c", script], text=True).split()
    assert not {"dataclasses", "inspect", "hashlib", "datetime", "tempfile"} & {*modules}


def test_the_badge_path_and_every_help_text_need_only_the_standard_library():
    script = f"""
import sys
sys.path.insert(0, {str(PACKAGE.parent)!r})
import claude_status.tmux.entry, claude_status.service.main
from claude_status import agents
from claude_status.cli import commands
agents.specs()
print(len([commands.parser_for(name).format_help() for name in commands.COMMANDS]))
"""
    # With -S, no installed package can be imported.
    result = subprocess.run([sys.executable, "-IS", "-c", script], capture_output=True, text=True)
    assert (result.stderr, result.returncode) == ("", 0)
    assert int(result.stdout) >= 17
