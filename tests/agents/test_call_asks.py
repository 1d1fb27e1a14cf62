"""The asks that readers note from tool calls: each is whole, and none stands for a later call."""

from claude_status.agents import call_asks
from support.readers import Agent

WRITE = {"file_path": "/work/a.txt", "content": "one\n"}


def texts(agent):
    return [[part["text"] for part in ask["parts"]] for ask in agent.reader.asks.values()]


def test_no_argument_of_a_call_is_left_out():
    edit = {"path": "a", "old_string": "x", "new_string": "y", "replace_all": True}
    assert [part.text for part in call_asks.of_call("edit", edit).parts] == [
        "-x\n+y",
        "replace_all: true",
    ]
    shell = call_asks.of_call("bash", {"command": "make", "env": {"CC": "rm"}})
    assert [part.text for part in shell.parts] == ["make", 'env: {"CC": "rm"}']
    assert call_asks.of_call("fetch", {"url": "x"}) is None


def test_qwen_keeps_the_calls_of_one_answer_and_those_of_a_subagent():
    agent = Agent("qwen")

    def request(command, **more):
        agent.hook("PermissionRequest", tool_name="shell", tool_input={"command": command}, **more)

    request("side", agent_id="s")
    request("first")
    request("second")
    assert texts(agent) == [["side"], ["first"], ["second"]]
    agent.wait(10)
    request("third")
    assert texts(agent) == [["side"], ["third"]]


def test_grok_forgets_a_call_that_has_ended_and_all_when_a_subagent_asks():
    agent = Agent("grok")

    def log(call, **update):
        agent.feed("log", {"params": {"update": {"toolCallId": call, **update}}})

    log("1", sessionUpdate="tool_call", title="write", rawInput=WRITE)
    log("2", sessionUpdate="tool_call", title="write", rawInput={**WRITE, "content": "two\n"})
    log("1", sessionUpdate="tool_call_update", status="completed")
    assert texts(agent) == [["+two"]]
    agent.hook("Notification", notificationType="permission_prompt", subagentType="general")
    assert texts(agent) == []


def test_kimi_notes_an_edit_from_its_log():
    display = {"kind": "file_io", "operation": "edit", "path": "/a", "before": "x", "after": "y"}
    entry = {"type": "interaction.request", "kind": "approval", "id": "1", "agentId": "main"}
    agent = Agent("kimi")
    agent.feed("log", {**entry, "request": {"toolName": "Edit", "display": display}})
    assert texts(agent) == [["-x\n+y"]]


def test_oh_my_pi_takes_no_ask_from_arguments_that_may_be_shortened():
    agent = Agent("omp")
    agent.hook("tool_approval_requested", toolCallId="1", toolName="bash", args={"command": "ma"})
    assert texts(agent) == []
    agent.hook(
        "tool_approval_requested", toolCallId="2", toolName="bash", input={"command": "make"}
    )
    assert texts(agent) == [["make"]]
