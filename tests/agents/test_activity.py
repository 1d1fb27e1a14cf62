"""The tool calls that each agent's log tells of. The entries have the real logs' shapes."""

import json

import pytest

from claude_status.core import events as ev
from support.readers import Agent

MAKE = {"command": "make", "description": "Build"}


def codex(type, id="c", **members):
    return {"payload": {"type": type, "call_id": id, **members}}


def codex_call(id, name, **arguments):
    return codex("function_call", id, name=name, arguments=json.dumps(arguments))


def gemini(status, *calls):
    calls = calls or [("run_shell_command", MAKE)]
    listed = [{"id": name, "name": name, "args": args, "status": status} for name, args in calls]
    return {"type": "gemini", "toolCalls": listed}


def grok(**members):
    return {"params": {"update": {"toolCallId": "c", **members}}}


PI = (
    {"message": {"content": [{"type": "toolCall", "id": "c", "name": "bash", "arguments": MAKE}]}},
    {"message": {"role": "toolResult", "toolCallId": "c"}},
)
BEGINS_AND_ENDS = {
    "codex": (codex_call("c", "exec_command", cmd="make"), codex("function_call_output")),
    "gemini": (gemini("scheduled"), gemini("success")),
    "copilot": (
        {"type": "tool.execution_start", "data": {"toolCallId": "c", "arguments": MAKE}},
        {"type": "tool.execution_complete", "data": {"toolCallId": "c"}},
    ),
    "grok": (grok(sessionUpdate="tool_call", rawInput=MAKE), grok(status="failed")),
    "kimi": (
        {"event": {"type": "tool.call", "toolCallId": "c", "name": "Bash", "args": MAKE}},
        {"event": {"type": "tool.result", "toolCallId": "c"}},
    ),
    "qwen": (
        {"message": {"parts": [{"functionCall": {"id": "c", "args": MAKE}}]}},
        {"message": {"parts": [{"functionResponse": {"id": "c"}}]}},
    ),
    "pi": PI,
    "omp": PI,
}


def working(name):
    agent = Agent(name, has_log=True)
    agent.apply([ev.TurnStarted()])
    return agent


def calls_after(agent, *entries):
    for entry in entries:
        line = json.dumps(entry, separators=(",", ":")).encode()
        assert any(marker in line for marker in agent.spec.log_markers)
        agent.feed("log", entry)
    return [words for words, _ in agent.reader.running_calls.values()]


@pytest.mark.parametrize("name", BEGINS_AND_ENDS)
def test_a_call_counts_until_its_result_and_only_in_a_turn(name):
    begin, end = BEGINS_AND_ENDS[name]
    agent = working(name)
    assert calls_after(agent, begin) == ["make"]
    assert calls_after(agent, end) == []
    assert calls_after(Agent(name, has_log=True), begin) == []


def test_codex_waits_for_a_long_command_under_its_name_and_from_its_start():
    agent = working("codex")
    calls_after(agent, codex_call("a", "exec_command", cmd="make"))
    [first] = agent.reader.running_calls.values()
    goes_on = "Wall time: 10 seconds\nProcess running with session ID 7\nOutput:\n"
    for ended, next in ("ab", "bc"):
        assert calls_after(agent, codex("function_call_output", ended, output=goes_on)) == []
        calls_after(agent, codex_call(next, "write_stdin", session_id=7, chars=""))
        assert [*agent.reader.running_calls.values()] == [first]
    calls_after(
        agent, codex("item_completed", item={"type": "CommandExecution", "process_id": "7"})
    )
    assert not agent.reader.commands


def test_a_patch_of_codex_is_named_by_its_files():
    patch = "*** Begin Patch\n*** Update File: a.py\n+secret\n*** End Patch"
    call = codex("custom_tool_call", name="apply_patch", input=patch)
    assert calls_after(working("codex"), call) == ["Edit a.py"]


def test_of_geminis_calls_in_one_answer_the_command_shows():
    entry = gemini("scheduled", ("run_shell_command", MAKE), ("read_file", {"file_path": "a.py"}))
    assert calls_after(working("gemini"), entry) == ["read_file a.py", "make"]
