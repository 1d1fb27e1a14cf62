"""Plays a recording of a real agent to its adapter, as the tracker would.

A line of a trace has a time `t` and one of: `user` (keys), `hook`, `title`, `transcript` (a log
entry), `signal` (Claude's files) or `expect` (the state on screen, model-labelled).
"""

import json
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest

from claude_status.adapters import adapters
from claude_status.adapters.base import Role
from claude_status.adapters.integration import Site
from claude_status.core.machine import Status, status
from claude_status.core.states import State

TRACES = Path(__file__).resolve().parents[1] / "traces"
NAMES = sorted(f"{file.parent.name}/{file.stem}" for file in TRACES.glob("*/*.jsonl"))
SOURCES = frozenset({"hook", "title", "status", "log"})
SHIMMED = ("opencode", "pi", "omp")
START = 1_000_000.0
POLL = 0.2
SPINNER = re.compile("[\u2801-\u28ff]")


def _read(path):
    return Path(path).read_text(encoding="utf-8") if "/shims/" in path else ""


SITE = Site({"HOME": "/home/user"}, "/home/user/hook", _read)


class Mark(NamedTuple):
    t: float
    expected: str
    shown: Status
    elsewhere: tuple = ()  # the states of the agents that have no pane


def kind_of(name):
    return adapters()[re.match("[a-z]+", name)[0]]


def node():
    return shutil.which("node") or pytest.skip("the shims need Node")


def _matchers(kind):
    """The events that `setup` registers, each with its matcher."""
    edit = kind.integration(SITE).edits[0]
    if hasattr(edit, "items"):
        return {keys[-1]: group.get("matcher") for keys, group in edit.items.items()}
    if edit.path.endswith(".toml"):
        return dict.fromkeys(re.findall(r'type = "(\w+)"', edit.text))
    return {event: row[0].get("matcher") for event, row in json.loads(edit.text)["hooks"].items()}


def _forwarded(kind, lines):
    """For each line, the events that would really reach our hook."""
    if kind.name in SHIMMED:
        command = [node(), TRACES / "run_shim.mjs", kind.name, kind.integration(SITE).edits[0].text]
        return json.loads(subprocess.check_output(command, input=json.dumps(lines).encode()))
    own, claudes = _matchers(kind), _matchers(adapters()["claude"])

    def sent(line):
        payload = line["hook"]
        place, _, event = (line.get("event") or payload["hook_event_name"]).rpartition(":")
        matchers = {"": own, "claude": claudes}.get(place, {})
        tool = payload.get("tool_name") or payload.get("toolName") or ""
        wanted = event in matchers and re.fullmatch(matchers[event] or ".*", tool)
        return [(event, payload)] if wanted else []

    return [sent(line) if "hook" in line else [] for line in lines]


@cache
def load(name):
    """A trace's lines, each with the hooks that it `sent`."""
    text = (TRACES / f"{name}.jsonl").read_text(encoding="utf-8")
    lines = [json.loads(line) for line in text.splitlines()]
    return [{**line, "sent": sent} for line, sent in zip(lines, _forwarded(kind_of(name), lines))]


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


def _claude_entry(summary):
    """A line of Claude's transcript, from the summary that the trace kept."""
    if "user" in summary:
        return {"type": "user", "message": {"content": summary["user"]}}
    if "queue" in summary:
        return {"type": "queue-operation", "operation": summary["queue"]}
    return {"type": "system", **summary}


class Replay:
    """`sources` are the signals that reach us. Titles are seen `lag` seconds late."""

    def __init__(self, name, sources=SOURCES, lag=0.0, copies=1):
        self.kind, self.sources, self.copies = kind_of(name), sources, copies
        lines = _as_configured(load(name)) if self.kind.name == "codex" else load(name)
        self.lines = sorted(
            ({**line, "t": line["t"] + lag * ("title" in line)} for line in lines),
            key=lambda line: line["t"],
        )
        recorded = self.kind.name in ("claude", "copilot") or any("transcript" in x for x in lines)
        self.has_log = recorded and "log" in sources
        self.panes, self.hosted, self.titles = {}, {}, {}
        self.made = []  # every adapter stays alive, so that none inherits another's id()
        self.pids, self.nested = {}, set()  # Claude's
        self.pane, self.argv, self.now = "%0", [], START  # where the user last typed, and what runs
        self.marks, self.unpolled, self.history = [], [], []
        for line in self.lines:
            self._pass_time(START + line["t"])
            self._play(line, line.get("pane", "%0"))
            self._record()

    def shown(self, pane):
        own = self.panes.get(pane)
        prefix = own and own.shows
        return next((a for id, a in self.hosted.items() if prefix and id.startswith(prefix)), own)

    def _new(self):
        self.made.append(self.kind(env=dict(SITE.env)))
        return self.made[-1]

    def _pass_time(self, until):
        for adapter in [*self.panes.values(), *self.hosted.values()]:
            while adapter.timers and (due := min(adapter.timers.values())) <= until:
                adapter.expire(due)
                self._record()
        self.now = until

    def _record(self):
        """`history` is every state that the first pane went through."""
        state = status(self.shown("%0").facts).state if "%0" in self.panes else State.IDLE
        if self.history[-1:] != [state]:
            self.history.append(state)

    def _feed(self, adapter, source, *signal):
        if adapter is None or source not in self.sources:
            return []
        changes = adapter.feed(self.now, source, *signal)
        adapter.logged = self.has_log and bool(adapter.log_path)
        return changes

    def _play(self, line, pane):
        signal = line.get("signal", {})
        if line.get("title") in ("", "shell") or line.get("user") == "kill -9":
            self.panes.pop(pane, None)  # the process has ended
        elif "user" in line:
            self._typed(line["user"].split(), pane)
        elif "expect" in line:
            adapter = self.shown(pane)
            shown = status(adapter.facts) if adapter else Status(State.IDLE)
            others = [a for a in self.hosted.values() if a not in map(self.shown, self.panes)]
            elsewhere = tuple(str(status(other.facts).state) for other in others)
            self.marks.append(Mark(line["t"], line["expect"], shown, elsewhere))
        elif "title" in line:
            self.titles[pane] = line["title"]
        elif "session_file" in signal:
            self._status(signal["session_file"].split(".")[0], signal["content"])
        elif "transcript" in line:
            self._log(line["transcript"])
        elif "transcript" in signal and not self.nested:
            self._log(_claude_entry(signal["transcript"]))
        for event, payload in line["sent"] * self.copies:
            self._hook(event, payload, line.get("env"))
        if self.kind.reads_title and pane in self.panes and pane in self.titles:
            self._title(self.panes[pane], self.titles[pane])
            self._title(self.shown(pane), self.titles[pane])

    def _typed(self, words, pane):
        self.pane = pane
        if self.kind.name in words[:3] and "attach" not in words:
            self.argv = words[words.index(self.kind.name) :]
            if self.kind.name == "codex" and "--no-daemon" not in words:
                self.argv = ["codex", "app-server"]
        if self.kind.name in words[:3]:
            self.panes[pane] = self._new()
            self.titles.pop(pane, None)

    def _hook(self, event, payload, env):
        if "hook" not in self.sources:
            return
        session = self.kind.session_of(payload)
        role = self.kind.role(env or {}, self.argv)
        if role is Role.HEADLESS:
            (self.nested.discard if event == "SessionEnd" else self.nested.add)(session)
            return
        hosted = role is Role.HOSTED
        adapter = (
            self.hosted.setdefault(session, self._new()) if hosted else self.panes.get(self.pane)
        )
        self._feed(adapter, "hook", event, payload)
        if adapter and adapter.hooked:
            adapter.session_id = adapter.session_id or session
            if hosted and adapter.facts.exited:
                del self.hosted[session]

    def _status(self, pid, content):
        if "status" not in self.sources:
            return
        if pid not in self.pids and content["kind"] == "bg":
            self.pids[pid] = self.hosted.setdefault(content["sessionId"], self._new())
        elif pid not in self.pids:
            self.pids[pid] = self.panes["%0"] if content["entrypoint"] == "cli" else None
        self._feed(self.pids[pid], "status", content, self.now)

    def _log(self, entry):
        adapter, line = self.shown(self.pane), json.dumps(entry).encode()
        if adapter and adapter.logged and any(mark in line for mark in adapter.log_markers):
            self._feed(adapter, "log", entry)

    def _title(self, adapter, title):
        seen = self.titles.get(id(adapter))
        if seen != title:
            self.titles[id(adapter)] = title
            polled = adapter.needs_title()
            changes = self._feed(adapter, "title", title)
            self.unpolled += [] if polled else changes
