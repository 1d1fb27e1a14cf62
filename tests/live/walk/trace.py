"""Records what an agent tells the tracker, in the format of tests/traces."""

import json
import re
import socket
import threading
import time
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path

from support.played import START

GLANCE = 0.04
SCREEN_PAUSE = 0.4  # between two screens with one meaning
LONGEST_TEXT = 400
HOOK_VARIABLE = re.compile("TMUX_PANE|CLAUDE_PID|CLAUDE_CODE_.*|GROK_.*")
HOME = "/home/user"
UNNAMED_LOGS = ".kimi-code/sessions/*/*/agents/*/wire.jsonl"  # no hook has their paths
# The tracker can empty a slot of its inbox before we have read it. So this stands in for the `cat`
# with which the hook fills the slot, and gives the slot's two files a second name.
CAT = """#!/bin/sh
for body in {home}/.local/state/claude-status/*/inbox/*.body; do
    [ /dev/stdout -ef "$body" ] || continue
    : >"${{body%body}}head"
    ln "$body" {home}/hooks/$$.body
    ln "${{body%body}}head" {home}/hooks/$$.head
done
exec /bin/cat "$@"
"""


class Trace:
    """A context manager. Hooks and files are followed from a thread; the walker adds the rest."""

    def __init__(self, session):
        self.session, self.lines = session, []
        self._stamps = {}  # when each file that we have read was written
        self._logs = {}  # how far each has been read
        self._title, self._screen, self._verdict, self._screen_at = (
            socket.gethostname(),
            "",
            None,
            0,
        )
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._follow)
        self._has_shim = False

    def __enter__(self):
        self._has_shim = bool(
            self.session.run(
                *("grep", "-rlsF", "--include=*.js", "--include=*.ts", "claude-status/current"),
                self.session.home,
                check=False,
            )
        )
        (self.session.home / "hooks").mkdir()
        self.session.write("bin/cat", CAT.format(home=self.session.home))
        (self.session.home / "bin/cat").chmod(0o755)
        self._thread.start()
        return self

    def __exit__(self, *error):
        self._stop.set()
        self._thread.join()

    def add(self, at=None, **line):
        self.lines.append({"t": at or time.time(), **line})

    def see(self, snapshot, verdict):
        if snapshot.title != self._title:
            self._title = snapshot.title
            self.add(title=snapshot.title)
        is_due = verdict != self._verdict or snapshot.time - self._screen_at > SCREEN_PAUSE
        if snapshot.screen != self._screen and is_due:
            self._screen, self._verdict, self._screen_at = snapshot.screen, verdict, snapshot.time
            self.add(screen=snapshot.screen)

    def text(self, about, since=0):
        """The trace from a moment of rest on, after what it takes to get an agent to that rest."""
        lines = sorted(self.lines, key=lambda line: line["t"])
        earlier = [line for line in lines if line["t"] < since]
        newest = {_lasting_kind(line): line for line in earlier}
        opening = [line for line in earlier if _lasting_kind(line) and line in newest.values()]
        start = since - 2 if since else lines[0]["t"]
        timed = [{**line, "t": n / 10} for n, line in enumerate(opening)]
        timed += [{**line, "t": round(line["t"] - start, 3)} for line in lines[len(earlier) :]]
        timed[0]["walk"] = about
        text = "\n".join(json.dumps(_shortened(line), ensure_ascii=False) for line in timed)
        text = on_replay_clock(text, start)
        home = str(self.session.home)
        return text.replace(home, HOME).replace(home.replace("/", "-"), HOME.replace("/", "-"))

    def _follow(self):
        home = self.session.home
        while not self._stop.wait(GLANCE):
            for pattern, read in (
                ("hooks/*.head", self._read_hook),
                (".claude/sessions/*.json", self._read_status),
            ):
                for file in home.glob(pattern):
                    with suppress(OSError, ValueError):  # gone, or half written
                        written_at = file.stat().st_mtime
                        if self._stamps.get(file) != written_at:
                            read(file, written_at)
                            self._stamps[file] = written_at
            for file in home.glob(UNNAMED_LOGS):
                self._logs.setdefault(file, 0)
            for file in self._logs:
                with suppress(OSError, ValueError):
                    self._read_log(file)

    def _read_hook(self, file, at):
        *fields, end, _ = file.read_text(encoding="utf-8").split("\0")
        if end != "end":
            raise ValueError
        head = dict(field.split("=", 1) for field in fields)
        file.unlink()
        payload = json.loads(file.with_suffix(".body").read_bytes())
        file.with_suffix(".body").unlink()
        env = {name: text for name, text in head.items() if text and HOOK_VARIABLE.fullmatch(name)}
        kind = "received" if self._has_shim else "hook"
        self.add(at, event=head["event"], **{kind: payload}, env=env)
        if payload.get("transcript_path") and "agent_id" not in payload:
            self._logs.setdefault(Path(payload["transcript_path"]), 0)

    def _read_status(self, file, at):
        content = json.loads(file.read_bytes())
        for member in ("pid", "pidDomain", "procStart"):  # the replay has processes of its own
            content.pop(member, None)
        self.add(at, signal={"session_file": file.name, "content": content})

    def _read_log(self, file):
        if file.stat().st_size == self._logs[file]:
            return
        with file.open("rb") as stream:
            stream.seek(self._logs[file])
            *whole, _ = stream.read().split(b"\n")
        self._logs[file] += sum(len(entry) + 1 for entry in whole)
        place = {"file": str(file)} if file.match(UNNAMED_LOGS) else {}
        for entry in whole:
            self.add(transcript=json.loads(entry), **place)


def on_replay_clock(text, start):
    """Readers compare a log's own times with those of hooks."""

    def moved(found):
        seconds = datetime.fromisoformat(f"{found[1]}+00:00").timestamp() - start + START
        return f'"timestamp": "{datetime.fromtimestamp(seconds, timezone.utc).isoformat()}"'

    return re.sub(r'"timestamp": "([-\d]+T[\d:]+\.\d{3})Z"', moved, text)


def _lasting_kind(line):
    """Of each such kind, the newest line still holds when the agent is at rest."""
    if line.get("user", "").startswith("$ "):
        return "start"
    if re.fullmatch("(?i)session_?start", line.get("event", "")):
        return "session"
    return next((kind for kind in ("signal", "title", "screen") if kind in line), None)


def _shortened(value):
    """An agent's logs hold its system prompt, which is long and not ours to keep."""
    if isinstance(value, dict):
        return {key: v if key == "screen" else _shortened(v) for key, v in value.items()}
    if isinstance(value, list):
        return [_shortened(each) for each in value]
    if isinstance(value, str) and len(value) > LONGEST_TEXT:
        return f"{value[:40]} … {value[-40:]}"
    return value
