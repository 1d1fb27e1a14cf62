"""Plays a recording of a real agent to the real tracker, on a played machine.

A line of a trace has a time `t` and one of: `user` (keys), `hook`, `title`, `screen`, `transcript`
(a log entry), `signal` (Claude's files) or `expect` (the state on screen, model-labelled).
A random walk records what reached our hook, so it has `received` for what a shim has sent.
"""

import json
import os
import re
import shutil
import subprocess
from datetime import datetime, timezone
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest

from claude_status.agents import built_in, specs
from claude_status.agents.builtin.kimi.reader import workspace_key
from claude_status.agents.payloads import first_text
from claude_status.agents.user import ini
from claude_status.core.machine import Status
from claude_status.core.states import State
from claude_status.tracker.interface import Feature
from support import manual
from support.played import START, PlayedMachine
from support.readers import CONTEXT

TRACES = Path(__file__).resolve().parents[1] / "traces"
NAMES = sorted(f"{file.parent.name}/{file.stem}" for file in TRACES.glob("*/*.jsonl"))
SOURCES = frozenset({"hook", "title", "status", "log", "screen"})
POLL = 0.2
NODE_ENV = {"PATH": os.environ["PATH"]}  # NODE_EXTRA_CA_CERTS, for one, doubles its start-up time
SPINNER = re.compile("[\u2801-\u28ff]")


class Mark(NamedTuple):
    t: float
    expected: str
    shown: Status
    elsewhere: tuple = ()  # the states of the agents that have no pane


def spec_of(name):
    agent = re.match("[a-z]+", name)[0]
    return ini.parse(agent, manual.AIDER, built_in()) if agent == "aider" else built_in()[agent]


def node():
    return shutil.which("node") or pytest.skip("the shims need Node")


def _matchers(spec):
    """The events that `setup` registers, each with its matcher."""
    return {event: hooks.matcher for event, hooks in spec.hook_by_event.items()}


def _forwarded(spec, lines):
    """For each line, the events that would really reach our hook."""
    if not (spec.hooks or spec.install):
        return [[] for _ in lines]
    edit = spec.integration(CONTEXT).edits[0]
    if edit.path.endswith((".js", ".ts")):
        command = [node(), TRACES / "run_shim.mjs", spec.name, edit.text]
        trace = json.dumps(lines).encode()
        sent = json.loads(subprocess.check_output(command, input=trace, env=NODE_ENV))
        return [
            [(x["event"], x["received"])] if "received" in x else s for x, s in zip(lines, sent)
        ]
    own, claudes = _matchers(spec), _matchers(specs()["claude"])

    def sent(line):
        payload = line["hook"]
        place, _, event = (line.get("event") or payload["hook_event_name"]).rpartition(":")
        matchers = {"": own, "claude": claudes}.get(place, {})
        tool = first_text(payload, "tool_name", "toolName", "trigger", "origin_kind")
        wanted = event in matchers and re.fullmatch(matchers[event] or ".*", tool)
        return [(event, payload)] if wanted else []

    return [sent(line) if "hook" in line else [] for line in lines]


@cache
def load(name):
    """A trace's lines, each with the hooks that it `sent`."""
    text = (TRACES / f"{name}.jsonl").read_text(encoding="utf-8")
    lines = [json.loads(line) for line in text.splitlines()]
    return [{**line, "sent": sent} for line, sent in zip(lines, _forwarded(spec_of(name), lines))]


def _as_configured(lines):
    """Codex's titles with the thread id that `setup` adds, and the frames that traces leave out."""
    threads, added = {}, []
    for index, line in enumerate(lines):
        pane, later = line.get("pane", "%0"), lines[index + 1 :]
        if re.match("codex|/clear", line.get("user", "")):
            starts = (p for x in later for event, p in x["sent"] if event == "SessionStart")
            threads[pane] = next(starts)["session_id"][:29] + "..."
        title = line.get("title")
        if title and not title.endswith("..."):
            title = f"{title} | {threads[pane]}"
        added.append({**line, "title": title} if title else line)
        if title and SPINNER.search(title):
            ends = (x["t"] for x in later if "title" in x and x.get("pane", "%0") == pane)
            for frame in range(1, int((next(ends, lines[-1]["t"]) - line["t"]) / POLL)):
                spun = SPINNER.sub("⠁⠂"[frame % 2], title)
                added.append({**line, "t": line["t"] + frame * POLL, "title": spun})
    return added


def _blank_during_moves(lines):
    """A walk does not look while it makes a move, so its last screen is then out of date."""
    return [{**line, "screen": ""} if "user" in line else line for line in lines]


def _claude_entry(summary):
    """A line of Claude's transcript, from the summary that the trace kept."""
    if "user" in summary:
        return {"type": "user", "message": {"content": summary["user"]}}
    if "queue" in summary:
        return {"type": "queue-operation", "operation": summary["queue"]}
    return {"type": "system", **summary}


def _claude_call_entries(payload):
    """The transcript's lines for a tool call, where the trace kept only the call's hooks."""
    event, id = payload.get("hook_event_name"), payload.get("tool_use_id")
    if event == "PreToolUse":
        call = {"id": id, "name": payload["tool_name"], "input": payload["tool_input"]}
        yield {"type": "assistant", "message": {"content": [{"type": "tool_use", **call}]}}
    elif event in ("PostToolUse", "PostToolBatch"):
        for call in payload.get("tool_calls", [payload]):
            content = [{"type": "tool_result", "tool_use_id": call["tool_use_id"]}]
            result = call.get("tool_response")
            yield {"type": "user", "message": {"content": content}, "toolUseResult": result}


class History(Feature):
    """Every state that the first pane goes through, as a feature hears of it."""

    def __init__(self, tracker, shown):
        super().__init__(tracker)
        self.states, self._shown = [], shown

    def on_rows(self):
        state = self._shown("%0").state
        if self.states[-1:] != [state]:
            self.states.append(state)


class Replay:
    """Plays the agent's side: it starts processes, runs hooks, and writes files and titles.

    `sources` are the signals that it gives. Titles come `lag` seconds late, and each hook `copies`
    times. With `restarts`, a new tracker takes over after each mark.
    """

    def __init__(self, name, sources=SOURCES, lag=0.0, copies=1, restarts=False):
        self.name, self.sources, self.copies = spec_of(name).name, sources, copies
        lines = load(name)
        if "walk" in lines[0]:
            lines = _blank_during_moves(lines)
        elif self.name == "codex":
            lines = _as_configured(lines)
        lines = [{**line, "t": line["t"] + lag * ("title" in line)} for line in lines]
        recorded = self.name in ("claude", "copilot") or any("transcript" in x for x in lines)
        self.has_log = recorded and "log" in sources
        self.programs = {}  # the agent's process in each pane
        self.helpers = {}  # its other processes, by what they are
        self.pane, self.log = "%0", None  # where the user last typed, and that conversation's log
        self.commands = []  # the pids of its background commands
        self.marks = []
        with PlayedMachine() as self.machine:
            if self.name == "aider":
                manual.write(self.machine.home, "aider", manual.AIDER)
                self.machine.sources.read_user_files()
            if not restarts:  # no tracker will read the state
                self.machine.tracker.store.save = lambda: None
            history = History(self.machine.tracker, self.shown)
            self.machine.tracker.features.append(history)
            for line in sorted(lines, key=lambda line: line["t"]):
                self.machine.wait(START + 0.01 + line["t"] - self.machine.loop.now)
                self._play(line, line.get("pane", "%0"))
                if restarts and "expect" in line:
                    self.machine.restart_tracker()
        self.history = history.states

    def shown(self, pane):
        rows = [row for row in self.machine.tracker.board() if row.pane == pane]
        return Status(rows[0].state, rows[0].reason, rows[0].detail) if rows else Status(State.IDLE)

    def _play(self, line, pane):
        machine, signal = self.machine, line.get("signal", {})
        machine.tmux.open(pane)
        if line.get("title") in ("", "shell") or line.get("user") == "kill -9":
            machine.processes.end(self.programs.pop(pane, None))
        elif line.get("user") == "(the commands end)":
            while self.commands:
                machine.processes.end(self.commands.pop())
        elif "user" in line:
            self._type(line["user"].split(), pane)
        elif "expect" in line:
            elsewhere = tuple(state for place, state in machine.board() if place is None)
            self.marks.append(Mark(line["t"], line["expect"], self.shown(pane), elsewhere))
        elif "session_file" in signal:
            self._write_status(signal["session_file"], signal["content"])
        elif "transcript" in line:
            self._write_log(line["transcript"], line.get("file"))
        elif "transcript" in signal and "nested" not in self.helpers:
            self._write_log(_claude_entry(signal["transcript"]))
        elif self.name == "claude" and "hook" in line and "agent_id" not in line["hook"]:
            now = datetime.fromtimestamp(machine.loop.now, timezone.utc).isoformat()
            for entry in _claude_call_entries(line["hook"]):
                self._write_log({**entry, "timestamp": now})
        if "screen" in line and "screen" in self.sources:
            machine.show(pane, line["screen"])
        if "title" in line and "title" in self.sources:
            machine.set_title(pane, line["title"])
        for event, payload in line["sent"] * self.copies if "hook" in self.sources else ():
            self._run_hook(event, payload, line.get("env", {}))

    def _type(self, words, pane):
        self.pane = pane
        if self.name in words[:3]:
            self.machine.processes.end(self.programs.get(pane))
            argv = words[words.index(self.name) :]
            self.programs[pane] = self.machine.processes.start(argv, self.machine.tmux.open(pane))

    def _helper(self, what, argv, parent=1):
        if what not in self.helpers:
            self.helpers[what] = self.machine.processes.start(argv, parent, tty=0)
        return self.helpers[what]

    def _claude(self, entrypoint, is_background):
        if entrypoint != "cli":
            return self._helper("nested", ["claude", "-p"], self.programs["%0"])
        return self._helper("background", ["claude"]) if is_background else self.programs.get("%0")

    def _sender(self, env):
        """The process that ran a hook in the recording, and the pane in its environment."""
        program = self.programs.get(self.pane)
        argv = self.machine.processes.argv(program or 0)
        if self.name == "claude":
            in_background = "TMUX_PANE" not in env
            return self._claude(env["CLAUDE_CODE_ENTRYPOINT"], in_background), env.get("TMUX_PANE")
        if self.name == "codex" and "--no-daemon" not in argv:
            return self._helper("daemon", ["codex", "app-server"]), "%0"
        return (self.programs["%0"], "%0") if "attach" in argv else (program, self.pane)

    def _run_hook(self, event, payload, env):
        machine, (pid, pane) = self.machine, self._sender(env)
        text = json.dumps(payload).replace("/home/user/.", f"{machine.home}/.")
        payload = json.loads(text)
        if (self.name, event) == ("qwen", "StopFailure"):
            pid = self._helper("supervisor", ["node", "--eval"], pid)
        is_nested = pid is not None and pid == self.helpers.get("nested")
        if not is_nested:
            self._open_log(payload)
        env = {name: pid if name == "CLAUDE_PID" else env[name] for name in env}
        env.pop("TMUX_PANE", None)
        machine.hook(pid or 0, self.name, event, payload, pane, **env)
        if is_nested and event == "SessionEnd":
            machine.processes.end(self.helpers.pop("nested"))

    def _open_log(self, payload):
        path = payload.get("transcript_path")
        if self.name == "copilot" and "parentAgentId" not in payload:
            path = f"{self.machine.home}/.copilot/session-state/{payload['sessionId']}/events.jsonl"
        if path and self.has_log and "agent_id" not in payload:
            self.log = path
            self.machine.write(path, "", "a")

    def _write_log(self, entry, file=None):
        started = re.findall(r"(?:\(PID: |started \(pid )(\d+)\)", json.dumps(entry))
        for pid in {*map(int, started)}:
            if pid not in self.commands:
                self.machine.processes.start(["sh"], self.programs[self.pane], pid=pid)
                self.commands.append(pid)
        if self.has_log and (file or self.log):
            path = (file or self.log).replace("/home/user/.", f"{self.machine.home}/.")
            path = re.sub(r"wd_project_\w+", workspace_key("/home/user/project"), path)
            self.machine.write(path, json.dumps(entry) + "\n", "a")

    def _write_status(self, file, content):
        if "status" not in self.sources:
            return
        if file not in self.helpers:
            self.helpers[file] = self._claude(content["entrypoint"], content["kind"] == "bg")
        path = self.machine.home / f".claude/sessions/{self.helpers[file]}.json"
        if content is None:
            path.unlink(missing_ok=True)
        else:
            self.machine.write(path, json.dumps(content))


@cache
def as_recorded(name):
    """The replay that several tests read."""
    return Replay(name)
