"""The first release had Claude Code run three hooks for each tool call."""

import json
import re
from pathlib import Path

FIRST_RELEASE = Path(__file__).parents[1] / "fixtures/stored/setup-1.0.0/settings.json"
PER_CALL = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch")
MINE = {"hooks": [{"type": "command", "command": "say hello"}]}


def run_for(tool, hooks):
    groups = [group for event in PER_CALL for group in hooks.get(event, ())]
    return [group for group in groups if re.fullmatch(group.get("matcher", ".*"), tool)]


def test_setup_leaves_only_the_users_hook_on_an_ordinary_call(account):
    old = json.loads(FIRST_RELEASE.read_text().replace("/home/ann", str(account.home)))
    old["hooks"]["PreToolUse"].append(MINE)
    settings = account.home / ".claude/settings.json"
    settings.parent.mkdir(exist_ok=True)
    settings.write_text(json.dumps(old))
    account.cli("setup", "claude", "--yes")
    hooks = json.loads(settings.read_text())["hooks"]
    assert run_for("Read", hooks) == run_for("Bash", hooks) == [MINE]
    assert len(run_for("AskUserQuestion", hooks)) == 2
    assert len(hooks["Stop"]) == 1
