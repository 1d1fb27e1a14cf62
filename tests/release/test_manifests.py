"""The files that Claude Code reads when it installs the plugin."""

import json

import jsonschema
import pytest

from claude_status.agents import specs
from support.readers import CONTEXT
from support.sandbox import ROOT

NAME = {"const": "tmux-claude-status"}


def an_object(**members):
    return {"type": "object", "properties": members, "required": list(members)}


def list_of(item):
    return {"type": "array", "items": item, "minItems": 1}


HANDLER = an_object(type={"const": "command"}, command={"type": "string"}, timeout={"minimum": 5})
SCHEMAS = {
    "plugin.json": an_object(
        name=NAME, version={"pattern": r"^\d+\.\d+\.\d+$"}, hooks={"const": "./hooks.json"}
    ),
    ".claude-plugin/marketplace.json": an_object(
        name=NAME,
        owner=an_object(name={"type": "string"}),
        plugins=list_of(an_object(name=NAME, source={"const": "./"})),
    ),
    "hooks.json": an_object(
        hooks={
            # Listing Interrupt silences every hook of the plugin on Claude Code 2.1.220.
            "propertyNames": {"not": {"const": "Interrupt"}},
            "additionalProperties": list_of(an_object(hooks=list_of(HANDLER))),
        }
    ),
}


def read(name):
    return json.loads((ROOT / name).read_text())


@pytest.mark.parametrize("name", SCHEMAS)
def test_manifest(name):
    jsonschema.validate(read(name), SCHEMAS[name])


def test_claude_finds_the_manifest_where_it_looks():
    assert (ROOT / ".claude-plugin/plugin.json").resolve() == ROOT / "plugin.json"


def test_the_plugin_registers_what_setup_would():
    hooks = read("hooks.json")["hooks"]
    stop = hooks["Stop"][0]["hooks"][0]["command"]
    expected = {}
    for (_, event), group in specs()["claude"].integration(CONTEXT).edits[0].items.items():
        words = f"{event} --wait" if event == "PermissionRequest" else event
        group["hooks"][0]["command"] = stop.replace(" Stop;", f" {words};")
        assert (group["hooks"][0]["timeout"] == 5) == (words == event)
        expected[event] = [group]
    assert hooks == expected


def test_one_version_serves_the_plugin_and_the_command(sandbox):
    assert sandbox.cli("--version").stdout == f"claude-status {read('plugin.json')['version']}\n"
