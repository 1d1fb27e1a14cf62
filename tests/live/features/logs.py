"""`show` and the edit calls, read from the logs that the real agents write."""

import json
import shlex

from claude_status.agents import built_in
from claude_status.core.work import Conversation
from claude_status.work import logs
from live import scenario
from live.driver import SHELL_PROMPT
from live.mock import Reply, call

AGENTS = [name for name, spec in built_in().items() if spec.log_format]
# Every line is indented, with tabs, since some agents' diffs lose the one or alter the other.
CODE = "".join(f"\t\tline_{number} = {number % 7}\n" for number in range(2000))
FILES = {"big.py": CODE, "small.py": CODE[:150] + "\n", "moves.py": "\tl\n\tm\n", "goes.py": "x\n"}
NEW = "\tone $& é\n\ttwo"
CHANGES = [
    ("small.py", "\t\tline_2 = 2\n", "\t\tline_2 = '$&'\n\t\t\tmore\n"),
    ("small.py", "\t\tline_5 = 5", ""),
    ("big.py", "line_1500 = 2", "line_1500 = 3"),
    ("big.py", "\t\tline_1700 = 6", ""),
    ("small.py", "it has no such text", "so this call fails"),
]
PATCH = """*** Begin Patch
*** Add File: new.py
+\tone $& é
*** Update File: big.py
@@
-\t\tline_20 = 6
+\t\t\tline_20 = 7
@@
 \t\tline_1500 = 2
+\t\tadded
*** Delete File: goes.py
*** Update File: moves.py
*** Move to: moved.py
@@
-\tm
+\tM
*** End Patch
"""
# The tools that read, write and replace; then the arguments for a path, old and new text, content.
TOOLS = {
    "claude": "Read Write Edit file_path old_string new_string content",
    "gemini": "read_file write_file replace file_path old_string new_string content",
    "qwen": "read_file write_file edit file_path old_string new_string content",
    "opencode": "read write edit filePath oldString newString content",
    "kilo": "read write edit filePath oldString newString content",
    "opencode2": "read write edit path oldString newString content",
    "copilot": "view create edit path old_str new_str file_text",
    "pi": "read write edit path oldText newText content",
    "omp": "read write edit path old_string new_string content",
    "kimi": "Read Write Edit path old_string new_string content",
    "grok": "- write search_replace file_path old_string new_string content",
    "vibe": "- write_file edit file_path old_string new_string content",
}
WITHOUT_DIALOGS = {
    "claude": ("--permission-mode", "acceptEdits"),
    "codex": ("--sandbox", "danger-full-access"),
    "copilot": ("--allow-all",),
    "grok": ("--always-approve",),
    "vibe": ("--agent", "auto-approve"),
    **dict.fromkeys(("gemini", "qwen", "omp", "kimi"), ("--yolo",)),
}
_TASK = {"description": "Side job", "prompt": "do:side"}
SUBAGENTS = {
    "claude": call("Agent", {**_TASK, "subagent_type": "general-purpose"}),
    "codex": call("spawn_agent", {"message": "do:side"}),
    "gemini": call("invoke_agent", {"agent_name": "generalist", "prompt": "do:side"}),
    "qwen": call("agent", {**_TASK, "subagent_type": "general-purpose"}),
    "opencode": call("task", {**_TASK, "subagent_type": "general"}),
    "kilo": call("task", {**_TASK, "subagent_type": "general"}),
    "opencode2": call("subagent", {**_TASK, "agent": "general"}),
    "copilot": call("task", {**_TASK, "name": "side", "agent_type": "general-purpose"}),
    "kimi": call("Agent", _TASK),
    "grok": call("spawn_subagent", _TASK),
}
DONE = Reply("Finished {tag}.")


def of(table, s, default=None):
    return table.get(s.profile.name, table.get(s.profile.agent, default))


def expect_shown(s, *tags):
    """The log can lag behind the screen."""
    wanted = [line for tag in tags for line in (f"> do:{tag}", f"  Finished {tag}.")]
    said = [""]

    def is_shown():
        said[0] = s.cli("show", "--pane", s.pane, "--turns", "9", check=False)
        lines = said[0].splitlines()
        return [line for line in lines if line and not line.startswith(("--", "  tick"))] == wanted

    try:
        s.wait(is_shown, f"turns {tags}", timeout=15)
    finally:
        assert is_shown(), said[0]


@scenario(*AGENTS)
def show(s):
    """After a reboot, before any new prompt, and after a clear."""
    s.new_window()
    s.start()
    place = s.format("#{session_name}:#{window_index}")
    s.turn()
    first = s.tag
    s.turn()
    expect_shown(s, first, s.tag)
    s.kill_server()
    s.cli("restore")
    s.pane = place
    s.see(f"Finished {s.tag}")
    expect_shown(s, first, s.tag)
    s.prompt(s.profile.clear_command)
    s.see_gone("Finished")
    s.expect("idle")
    s.turn()
    expect_shown(s, s.tag)


@scenario(*AGENTS)
def show_after_a_resume_by_hand(s):
    s.start()
    s.turn()
    [row] = json.loads(s.cli("list", "--json"))["agents"]
    s.prompt(s.profile.exit_command)
    s.see(SHELL_PROMPT)
    command = [*built_in()[s.profile.agent].resume.command, row["session_id"]]
    s.tmux("send-keys", "-t", s.pane, "-l", f"clear; {shlex.join(command)}\n")
    s.see_gone(SHELL_PROMPT)
    s.see(f"Finished {s.tag}")
    expect_shown(s, s.tag)


@scenario("codex")
def show_after_two_rewinds(s):
    """Each rewind starts a file that goes on from the middle of the one before."""
    s.start()
    kept = []
    for _ in range(2):
        s.turn()
        kept.append(s.tag)
        s.turn()
        s.key("Escape", "Escape")
        s.key("Enter")
        s.see_gone(f"Finished {s.tag}")
        s.key("C-u")
        expect_shown(s, *kept)


@scenario("claude", env={"CLAUDE_CONFIG_DIR": "~/other"})
def show_after_a_death(s):
    s.start()
    s.turn()
    first = s.tag
    s.send("plain")
    s.streaming()
    s.kill_agent()
    s.wait(lambda: "Died" in s.cli("list"), "row of the dead agent")
    said = s.cli("show", "--pane", s.pane)
    assert f"Finished {first}." in said and said.endswith(f"> do:{s.tag}"), said


def write(s, name, content):
    if s.profile.agent == "codex":
        return patch(s, f"*** Begin Patch\n*** Add File: {name}\n+{content}*** End Patch\n")
    _, tool, _, path, _, _, member = of(TOOLS, s).split()
    path = "path" if s.profile.agent == "vibe" else path
    return call(tool, {path: str(s.project / name), member: content})


def replacements(s):
    read, _, tool, path, old, new, _ = of(TOOLS, s).split()
    more = {"instruction": "Change it"} if s.profile.agent == "gemini" else {}
    for name in ("small.py", "big.py") if read != "-" else ():
        yield call(read, {path: str(s.project / name)})
    for name, before, after in CHANGES:
        yield call(tool, {path: str(s.project / name), old: before, new: after, **more})


def patch(s, text):
    if s.profile.agent == "codex":
        return call("exec_command", {"cmd": f"apply_patch <<'END'\n{text}END\n"})
    if s.profile.agent == "copilot":
        return call("apply_patch", {"input": text})
    return call("patch" if s.profile.name == "opencode2" else "apply_patch", {"patchText": text})


def replayed(s):
    """The files as the edit calls alone would leave them."""
    [row] = json.loads(s.cli("list", "--json"))["agents"]
    conversation = Conversation(row["agent"], row["session_id"], str(s.project), "", s.env)
    files, gone = dict(FILES), ""
    for edit in logs.edits(conversation, 0) or ():
        name = edit.path.removeprefix(f"{s.project}/")
        text = gone if edit.creates else files.get(name, "")
        assert edit.before in (None, text), edit
        for old, new, line, everywhere in reversed(edit.replacements):
            assert old in text and line in (0, text.count("\n", 0, text.index(old)) + 1), edit
            text = text.replace(old, new, -1 if everywhere else 1)
        files[name] = text if edit.after is None else edit.after
        gone = files.pop(name) if edit.deletes else ""
    return files


def expect_exact(s, calls, names):
    def on_disk():
        return {path.name: path.read_text() for path in s.project.glob("*.py")}

    for name, text in FILES.items():
        s.write(f"project/{name}", text)
    s.mock.script["edits"] = [*calls, DONE]
    s.start(*of(WITHOUT_DIALOGS, s, ()))
    s.see(f"Finished {s.send('edits')}")
    s.wait(lambda: {n for n, text in on_disk().items() if text != FILES.get(n)} == names, "edits")
    s.wait(lambda: replayed(s) == on_disk(), "edit calls that give the files", timeout=15)


@scenario(*(name for name in AGENTS if name != "codex"), env={"PI_EDIT_VARIANT": "replace"})
def edit_calls(s):
    calls, names = [write(s, "new.py", NEW), *replacements(s)], {"new.py", "small.py", "big.py"}
    if subagent := of(SUBAGENTS, s):
        s.mock.script["side"] = [write(s, "side.py", "side\n"), DONE]
        calls, names = [*calls, subagent], {*names, "side.py"}
    expect_exact(s, calls, names)


@scenario("codex", "opencode", "copilot")
def patch_calls(s):
    """OpenCode and Copilot offer this tool only to OpenAI's models."""
    if s.profile.agent == "copilot":
        s.kill_server()
        s.env["COPILOT_MODEL"] = "gpt-5.2-codex"
        s.start_server()
    elif s.profile.agent == "opencode":
        config = json.loads((s.home / ".config/opencode/opencode.json").read_text())
        models = config["provider"]["mock"]["models"]
        models["gpt-5-mock"] = {**models.pop("mock"), "name": "mock"}
        s.write(".config/opencode/opencode.json", {**config, "model": "mock/gpt-5-mock"})
    calls, names = [patch(s, PATCH)], {"new.py", "big.py", "moved.py"}
    if s.profile.agent == "codex":
        s.mock.script["side"] = [write(s, "side.py", "side\n"), DONE]
        calls, names = [*calls, SUBAGENTS["codex"]], {*names, "side.py"}
    expect_exact(s, calls, names)
