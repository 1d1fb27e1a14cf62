"""The plugin for OpenCode 2, in a stand-in for its terminal program, heard by the real reader."""

import json
import subprocess

import pytest

from claude_status.agents import specs
from claude_status.restore import modes
from support.readers import CONTEXT, Agent
from support.replay import NODE_ENV, node

SOLID = 'import { createEffect, createRoot } from "solid-js";'
# A step is an event, what the waiting hook prints, or a change to what the program shows and knows.
PLAY = """
import childProcess from "node:child_process";
import { EventEmitter } from "node:events";
import { syncBuiltinESMExports } from "node:module";
childProcess.spawn = (_hook, [, event, waits]) => {
  const stdout = Object.assign(new EventEmitter(), { setEncoding: () => stdout });
  const child = Object.assign(new EventEmitter(), { unref() {}, kill() {}, stdout });
  child.stdin = new EventEmitter();
  child.stdin.end = (input) => (console.log(`["${event}", ${input}]`), child.emit("exit"));
  if (waits) waiter = stdout;
  return child;
};
syncBuiltinESMExports();
let look, hear, waiter;
globalThis.createEffect = (effect) => (look = effect);
globalThis.createRoot = (start) => start(() => {});
const world = { shown: "", running: [], permissions: [], shells: [], agent: "build" };
const session = {
  root: (id) => id.split("/")[0],
  family: (id) => [id],
  get: () => ({ agent: world.agent, location: { directory: "/work" } }),
  status: (id) => (world.running.includes(id) ? "running" : "idle"),
  permission: { list: () => world.permissions },
  message: { get: () => ({ content: [{ type: "tool", id: "c", state: { input: world.input } }] }) },
  form: { list: () => undefined },
};
const current = () => ({ type: world.shown ? "session" : "home", sessionID: world.shown });
const data = { session, shell: { list: () => world.shells }, listen: (heard) => (hear = heard) };
const shim = await import(`data:text/javascript,${encodeURIComponent(process.argv[1])}`);
const reply = async (sent) => console.log(JSON.stringify(["client", sent]));
const client = { permission: { reply }, session: { form: { reply } } };
shim.default.setup({ client, data, ui: { router: { current } } });
for (const step of JSON.parse(process.argv[2])) {
  if (step.type) hear({ details: step });
  else if (step.answer) waiter.emit("data", JSON.stringify(step.answer)), waiter.emit("end");
  else Object.assign(world, step), look();
}
"""
REQUEST = {"id": "p", "sessionID": "a", "action": "shell", "resources": ["make"]}


def event(type, session="a", **data):
    return {"type": type, "data": {"sessionID": session, **data}}


def play(*steps):
    """Returns the agent, and the events that ran a hook after the plugin's greeting."""
    source = specs()["opencode"].integration(CONTEXT).edits[1].text
    assert SOLID in source
    command = [node(), "--input-type=module", "-e", PLAY, "--", source.replace(SOLID, "")]
    output = subprocess.check_output([*command, json.dumps(steps)], timeout=60, env=NODE_ENV)
    agent, heard = Agent("opencode"), [json.loads(line) for line in output.splitlines()]
    agent.replies = [payload for name, payload in heard if name == "client"]
    for name, payload in heard:
        agent.feed("hook", name, payload)
    return agent, [name for name, _ in heard[1:]]


def test_the_conversations_of_other_panes_run_no_hook():
    others = [event("session.execution.started", "b"), event("permission.asked", "b", id="p")]
    agent, heard = play({"shown": "a"}, *others)
    assert (agent.status.state, agent.reader.session_id, heard) == ("idle", "a", ["session.shown"])


def test_an_ordinary_call_runs_no_hook():
    call = [event(f"session.{name}") for name in ("tool.input.started", "tool.success")]
    _, heard = play({"shown": "a"}, event("session.execution.started"), *call * 5)
    assert heard == ["session.shown", "session.status"]


def test_a_conversation_that_waited_in_the_service_shows_its_dialog():
    agent, _ = play({"shown": "a", "running": ["a"]}, {"permissions": [REQUEST]})
    assert agent.status == ("question", "permission", "make")


def test_a_conversation_that_is_left_at_work_is_followed_to_its_end_and_no_further():
    turn = [
        event("session.text.ended", text="Built."),
        event("session.step.ended"),
        event("session.execution.succeeded"),
        event("session.execution.started"),
    ]
    agent, _ = play({"shown": "a", "running": ["a"]}, {"shown": "b"}, *turn)
    assert agent.status == ("done", "finished", "Built.")


@pytest.mark.parametrize(
    ("saved", "on_screen", "missing"),
    [
        ("plan", "plan", []),
        ("plan", "build", []),
        ("build", "build", []),
        ("build", "plan", ["its plan mode"]),
    ],
)
def test_a_resume_gets_no_agent_flag_and_is_held_for_a_plan_mode_that_was_not_saved(
    saved, on_screen, missing
):
    agent, _ = play({"shown": "a", "agent": saved})
    assert modes.follow(agent.spec.resume, [], agent.reader.modes, [on_screen]) == ([], missing)


@pytest.mark.parametrize(
    ("error", "later", "state"),
    [
        ("compaction.failed", [], "error"),
        ("compaction.failed", [event("session.text.started"), event("session.step.ended")], "done"),
        ("compaction.unavailable", [], "idle"),
    ],
)
def test_a_compaction_that_fails_is_an_error_unless_an_answer_follows(error, later, state):
    failure = event("session.compaction.failed", error={"type": error, "message": "No summary"})
    start = [event("session.execution.started"), event("session.compaction.started")]
    agent, _ = play({"shown": "a"}, *start, failure, *later, event("session.execution.succeeded"))
    assert agent.status.state == state


def test_the_empty_run_that_can_follow_an_interrupt_is_no_answer():
    names = ("started", "interrupted", "started", "succeeded")
    agent, _ = play({"shown": "a"}, *(event(f"session.execution.{name}") for name in names))
    assert agent.status.reason == "interrupted"


def test_a_command_is_passed_on_whole_and_answered_through_the_client():
    line = "make > log # " + "x" * 3000
    request = {**REQUEST, "source": {"messageID": "m", "id": "c"}}
    waits = {"shown": "a", "running": ["a"], "permissions": [request], "input": {"command": line}}
    agent, heard = play(waits, {"answer": {"reply": "reject", "message": "Not now"}})
    assert agent.reader.asks["a/p"]["parts"][0]["text"] == line
    reply = {"sessionID": "a", "requestID": "p", "decision": "reject", "message": "Not now"}
    assert (agent.replies, heard[-1]) == ([reply], "reply.posted")


def test_a_request_whose_call_is_unknown_is_left_to_the_screen():
    request = {**REQUEST, "source": {"messageID": "m", "id": "gone"}}
    agent, _ = play({"shown": "a", "running": ["a"], "permissions": [request]})
    assert (agent.status.state, agent.reader.asks) == ("question", {})


def test_a_form_gets_text_for_one_answer_and_a_list_for_several():
    asked = {"description": "Which?", "options": [{"label": "Red"}]}
    fields = [
        {**asked, "key": "q0", "type": "string"},
        {**asked, "key": "q1", "type": "multiselect"},
    ]
    form = {"id": "f", "sessionID": "a", "metadata": {"kind": "question"}, "fields": fields}
    answer = {"answer": {"answers": [["mine"], ["Red"]]}}
    agent, _ = play({"shown": "a", "running": ["a"]}, event("form.created", form=form), answer)
    assert agent.replies[0]["answer"] == {"q0": "mine", "q1": ["Red"]}
