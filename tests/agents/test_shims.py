"""The JS shims, with real processes."""

import json
import subprocess

import pytest

from claude_status.agents import specs
from support.readers import CONTEXT, Agent
from support.replay import node

PLAY_PI = """
import children from "node:child_process";
children.ChildProcess.prototype.unref = () => {}; // stay, as an agent would, until the hooks end
process.title = process.argv[1];
const handlers = [];
for (const file of process.argv.slice(2)) {
  (await import(file)).default({ on: (name, handler) => handlers.push([name, handler]) });
}
const ctx = { hasUI: true, ui: {}, sessionManager: { getSessionId: () => "id" } };
const emit = (event, ...args) =>
  handlers.filter(([name]) => name === event).map(([, h]) => h(...args));
const results = [
  emit("agent_start", null, null),
  emit("session_start", {}, ctx),
  emit("agent_start", {}, ctx),
  emit("agent_end", { messages: [{ content: [{ text: "x".repeat(1e6) + "?" }] }] }, ctx),
];
if (results.flat().some((result) => result !== undefined)) process.exit(1);
"""


def play_pi(folder, running, hook_exists=True, **env):
    hook, heard = folder / "it's a hook", folder / "heard"
    heard.touch()
    if hook_exists:
        hook.write_text(f'#!/bin/sh\nprintf "%s %s %s\\n" "$1" "$2" "$(cat)" >>"{heard}"\n')
        hook.chmod(0o700)
    context = CONTEXT._replace(hook=str(hook), env={"PI_CODING_AGENT_DIR": str(folder)})
    edits = [specs()[name].integration(context).edits[0] for name in ("pi", "omp")]
    assert edits[0].path != edits[1].path
    files = [folder / "pi.mjs", folder / "omp.mjs"]
    for file, edit in zip(files, edits):
        file.write_text(edit.text, encoding="utf-8")
    command = [node(), "--input-type=module", "-e", PLAY_PI, running, *files]
    env = {"PATH": "/usr/bin:/bin", **env}
    result = subprocess.run(command, env=env, capture_output=True, timeout=60, check=True)
    assert result.stdout + result.stderr == b""
    return [line.split(" ", 2) for line in heard.read_text().splitlines()]


@pytest.mark.parametrize("running", ["pi", "omp"])
def test_a_shared_folder_gives_each_event_once_in_order_under_the_right_name(tmp_path, running):
    heard = play_pi(tmp_path, running)
    events = ("session_start", "agent_start", "agent_end")
    assert [line[:2] for line in heard] == [[running, event] for event in events]
    words = json.loads(heard[-1][2])["text"]
    assert len(words) < 9000
    assert words.endswith("?")


def test_a_shim_is_harmless_without_the_hook(tmp_path):
    assert play_pi(tmp_path, "pi", hook_exists=False) == []


def test_a_shim_can_be_disabled(tmp_path):
    assert play_pi(tmp_path, "pi", CLAUDE_STATUS_DISABLE="1") == []


PLAY_OPENCODE = """
import { readFileSync } from "node:fs";
import children from "node:child_process";
import { syncBuiltinESMExports } from "node:module";
const sent = [];
children.spawn = (_hook, [, event]) => {
  const stdin = { on: () => stdin, end: (input) => sent.push([event, JSON.parse(input)]) };
  const child = { on: (_name, next) => (setImmediate(next), child), unref() {}, stdin };
  return child;
};
syncBuiltinESMExports();
const plugin = await (await import(process.argv[1])).ClaudeStatus({});
const tell = (type, more) =>
  plugin.event({ event: { type, properties: { sessionID: "s", ...more } } });
await tell("session.status", { status: { type: "busy" } });
for (const status of ["pending", "running", "running", "completed"]) {
  const state = { status, input: { filePath: "a.py", content: "secret" } };
  await tell("message.part.updated", { part: { type: "tool", tool: "write", callID: "c", state } });
}
await new Promise(setImmediate);
console.log(JSON.stringify([sent, readFileSync(sent[0][1].calls, "utf8")]));
"""


def test_opencodes_calls_run_no_hook_and_reach_the_reader_in_a_log_that_goes(tmp_path):
    shim = tmp_path / "shim.mjs"
    shim.write_text(specs()["opencode"].integration(CONTEXT).edits[0].text, encoding="utf-8")
    command = [node(), "--input-type=module", "-e", PLAY_OPENCODE, shim]
    [(event, busy)], log = json.loads(subprocess.check_output(command, env={"TMPDIR": tmp_path}))
    assert "secret" not in log
    assert [*tmp_path.iterdir()] == [shim]
    agent, seen = Agent("opencode"), []
    agent.feed("hook", event, busy)
    assert agent.reader.subagent_logs == {"s": busy["calls"]}
    for line in log.splitlines():
        agent.feed("subagent_log", "s", json.loads(line))
        seen.append([words for words, _ in agent.reader.running_calls.values()])
    assert seen == [["write a.py"], []]
    agent.feed("hook", event, {"root": "s", "session": "s", "status": "idle"})
    assert not agent.reader.subagent_logs
