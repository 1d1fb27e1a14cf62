"""Our `[[hooks]]` tables, in files that users and agents have written and rewritten."""

import pytest
import tomlkit

from claude_status.agents import specs
from claude_status.agents.integration import InstallContext, TextBlock
from claude_status.setup.editors import text_block, toml_hooks

CONTEXT = InstallContext({"HOME": "/h"}, "/h/claude-status/current/scripts/hook", lambda path: "")
EDIT = specs()["kimi"].integration(CONTEXT).edits[0]
THEIRS = '[[hooks]]\nevent = "Stop"\n# why\ncommand = "say done"\n'
FILES = [
    "",
    "a = 1",
    "a = 1\n\n\n",
    "# only a comment\n",
    "a = 1\r\n\r\n[b]\r\nc = 2\r\n",
    "a = 1\r\nb = 2",
    THEIRS,
    f"{THEIRS}# not claude-status/current/scripts/hook\ntimeout = 1\n",
]


def installed(text):
    return toml_hooks.install(text, EDIT)


def removed(text):
    return toml_hooks.remove(text, EDIT, None)


@pytest.mark.parametrize("text", FILES)
def test_they_go_in_once_and_come_out_without_a_trace(text):
    before = tomlkit.parse(text).get("hooks", [])
    assert len(tomlkit.parse(installed(text))["hooks"]) == len(before) + len(EDIT.tables)
    assert installed(installed(text)) == installed(text)
    assert removed(installed(text)) == text


def test_they_are_known_after_the_agent_has_written_the_file_anew():
    data = tomlkit.parse(installed(f"# mine\n{THEIRS}")).unwrap()
    rewritten = tomlkit.dumps({**data, "providers": {"new": {"type": "kimi"}}}, sort_keys=True)
    assert installed(rewritten) == rewritten
    assert tomlkit.parse(removed(rewritten)).unwrap() == {
        "hooks": [{"event": "Stop", "command": "say done"}],
        "providers": {"new": {"type": "kimi"}},
    }


def test_a_setting_that_was_added_to_one_of_ours_goes_with_it():
    after = "\n# about b\n[b]\nc = 2\n"
    assert removed(installed("a = 1\n") + '\n# mine\nmatcher = "x"\n' + after) == "a = 1\n" + after


def test_the_marked_block_of_the_first_release_is_kept_and_can_be_removed():
    earlier = text_block.install(THEIRS, TextBlock(EDIT.path, toml_hooks.snippet(EDIT)))
    assert installed(earlier) == earlier
    assert removed(earlier) == THEIRS
