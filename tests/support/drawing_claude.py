"""A program that draws Claude's prompt box and dialogs, reads keys, and runs the real hooks.

It tests the wires between a view, the tracker, tmux and a hook. What a real agent makes of our
keys is tested in tests/live.

    agent = DrawingClaude.start(server)
    agent.ask("rm -rf build")
    ...
    wait_equal(agent.received, [{"decision": {"behavior": "allow"}}])
"""

import codecs
import json
import os
import re
import select
import subprocess
import sys
import time
import tty
import uuid
from functools import lru_cache
from pathlib import Path

RULE = "─" * 40
CHOICES = ["Yes", "Yes, and don't ask again", "No"]
KEY = re.compile(r"\x1b\[200~(?s:.*?)\x1b\[201~|\x1b\[[A-D]|\x1b(?!\[)|[^\x1b]")


class DrawingClaude:
    """The test's handle on it."""

    @classmethod
    def start(cls, server, window="api", **options):
        """With `deaf_to_enter`, Enter does nothing. With `hookless`, it runs no hook at all."""
        self = cls()
        self.server, self.folder = server, server.sandbox.folder / f"drawing-{uuid.uuid4().hex[:6]}"
        self.folder.mkdir()
        os.mkfifo(self.folder / "orders")
        command = [sys.executable, "-IS", __file__, str(self.folder), str(server.sandbox.root)]
        self.pane = server.window(window, command=[*command, json.dumps(options)])
        self._orders = 0
        self.pid = int(self._order("start"))
        return self

    def _order(self, name, **members):
        from support.waiting import wait_for

        self._orders += 1
        file, done = self.folder / "order", self.folder / f"done{self._orders}"
        file.write_text(json.dumps({"order": name, "done": str(done), **members}))
        (self.folder / "orders").write_text("\n")
        wait_for(done.exists)
        self.server.settle()
        return done.read_text()

    def work(self):
        self._order("work")
        return self

    def finish(self, message="All done."):
        self._order("finish", message=message)
        return self

    def ask(self, command="rm -rf build", **members):
        return self.request("Bash", {"command": command}, **members)

    def request(self, tool, arguments, **members):
        """`members` go in the payload. With an `agent_id` no hook waits, so keys must answer."""
        self._order("ask", payload={"tool_name": tool, "tool_input": arguments, **members})
        return self

    def type(self, text):
        """As the user would, at its pane."""
        from support.waiting import wait_for

        self.server("send-keys", "-t", self.pane, "-l", text)
        wait_for(lambda: text[-8:] in self.server("capture-pane", "-pt", self.pane))
        return self

    def received(self):
        """Each a `prompt`, a hook's `decision`, a `choice` by keys, or an `escape`."""
        file = self.folder / "received"
        return list(map(json.loads, file.read_text().splitlines())) if file.exists() else []

    def look(self):
        from claude_status.answering.shown import Shown

        return self._call(Shown, call="look")

    def act(self, verb, shown=None, seconds=30, **members):
        """On what was shown, or else on what it shows now. It expires after `seconds`."""
        from claude_status.answering.shown import Action, Outcome, Verb
        from claude_status.core.typed_json import dump

        fingerprint, action = (
            (shown or self.look()).fingerprint,
            dump(Action(Verb(verb), **members)),
        )
        expires = time.time() + seconds
        return self._call(
            Outcome, call="act", fingerprint=fingerprint, action=action, expires=expires
        )

    def _call(self, kind, **request):
        """In the sandbox, as a view on another machine would."""
        from claude_status.core.typed_json import load

        serving = _serving(self.server)
        print(json.dumps({**request, "id": self.row.id}), file=serving.stdin, flush=True)
        return load(kind, json.loads(next(line for line in serving.stdout if line[0] == "{")))

    @property
    def row(self):
        from claude_status.core.board import Row

        rows = self.server.sandbox.board()
        return Row.from_json(next(row for row in rows if row["pane"] == self.pane))


@lru_cache(maxsize=1)
def _serving(server):
    """One `dash --serve` takes all the calls for a server. It ends when its input closes."""
    sandbox, pipes = server.sandbox, {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    command = [sandbox.root / "scripts/claude-status", "dash", "--serve"]
    return subprocess.Popen(command, env=sandbox.env | server.env, text=True, **pipes)


class Program:
    def __init__(self, folder, root, options):
        self.folder, self.root, self.options = Path(folder), root, json.loads(options)
        self.session, self.log = str(uuid.uuid4()), self.folder / "log.jsonl"
        self.draft, self.is_working, self.pointer = "", False, 0
        self.dialogs = []  # each a payload, with its call's `id` and its `hook`
        self.log.touch()

    def run(self):
        tty.setraw(0)
        orders, pending = os.open(self.folder / "orders", os.O_RDWR), ""
        decoder = codecs.getincrementaldecoder("utf-8")()
        while True:
            hooks = {each["hook"].stdout: each for each in self.dialogs if each["hook"]}
            for ready in select.select([0, orders, *hooks], [], [])[0]:
                if ready == 0:
                    pending += decoder.decode(os.read(0, 1 << 16))
                    while key := KEY.match(pending):
                        pending = pending[key.end() :]
                        self.take_key(key[0])
                elif ready == orders:
                    os.read(orders, 1)
                    self.take_order(json.loads((self.folder / "order").read_text()))
                elif hooks[ready] in self.dialogs:
                    self.take_output(hooks[ready])
            self.draw()

    def take_order(self, order):
        if order["order"] == "start":
            self.hook("SessionStart", source="startup")
            self.status("idle")
        elif order["order"] == "work":
            self.begin("go")
        elif order["order"] == "finish":
            self.hook("Stop", last_assistant_message=order["message"])
            self.rest()
        else:
            if not self.is_working:
                self.begin("go")
            self.open(order["payload"])
        self.draw()
        Path(order["done"] + ".part").write_text(str(os.getpid()))
        os.rename(order["done"] + ".part", order["done"])

    def take_key(self, key):
        if key == "\x1b" and self.is_working:
            self.note(escape=True)
            self.rest()
        elif self.dialogs and not self.draft:
            self.pointer = (self.pointer + {"\x1b[A": -1, "\x1b[B": 1}.get(key, 0)) % len(CHOICES)
            if key == "\r":
                dialog = self.dialogs[0]
                self.note(choice=CHOICES[self.pointer], of=dialog["tool_input"])
                self.close(dialog, is_approved=self.pointer < 2)
        elif key == "\r" and self.draft and not self.options.get("deaf_to_enter"):
            prompt, self.draft = self.draft.strip(), ""
            self.note(prompt=prompt)
            if not prompt.startswith("/"):
                self.begin(prompt)
        elif key == "\x03":
            self.draft = ""
        elif key.startswith("\x1b[200~") or key.isprintable():
            self.draft += key.removeprefix("\x1b[200~").removesuffix("\x1b[201~")

    def begin(self, prompt):
        self.is_working = True
        self.hook("UserPromptSubmit", prompt=prompt)
        self.status("busy")

    def rest(self):
        for dialog in self.dialogs:
            if dialog["hook"]:
                dialog["hook"].terminate()
        self.is_working, self.dialogs = False, []
        self.status("idle")

    def open(self, payload):
        id = uuid.uuid4().hex
        call = {"type": "tool_use", "id": id, "name": payload["tool_name"]}
        self.write_log("assistant", [{**call, "input": payload["tool_input"]}])
        hook = self.hook("PermissionRequest", **payload)
        self.dialogs.append({**payload, "id": id, "hook": hook})
        self.status("waiting", waitingFor="permission prompt")

    def take_output(self, dialog):
        printed, dialog["hook"] = dialog["hook"].communicate()[0], None
        if printed.strip():
            decision = json.loads(printed)["hookSpecificOutput"]["decision"]
            self.note(decision=decision)
            attachment = {"type": "hook_permission_decision", "toolUseID": dialog["id"]}
            self.write_log("attachment", [], attachment=attachment)
            self.close(dialog, is_approved=False)

    def close(self, dialog, is_approved):
        if is_approved:
            self.write_log("call-started", [], toolUseId=dialog["id"])
        self.write_log("user", [{"type": "tool_result", "tool_use_id": dialog["id"]}])
        self.dialogs.remove(dialog)
        self.pointer = 0
        if not self.dialogs:
            self.status("busy")

    def hook(self, event, **members):
        """Returns the process of a hook that waits."""
        if self.options.get("hookless"):
            return None
        groups = json.loads(Path(self.root, "hooks.json").read_text())["hooks"][event]
        env = {"CLAUDE_PID": str(os.getpid()), "CLAUDE_CODE_ENTRYPOINT": "cli"}
        process = subprocess.Popen(
            ["sh", "-c", groups[0]["hooks"][0]["command"]],
            env={**os.environ, **env, "CLAUDE_PLUGIN_ROOT": self.root},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        common = {"session_id": self.session, "transcript_path": str(self.log), "cwd": os.getcwd()}
        with open(os.dup(process.stdin.fileno()), "w") as stream:
            json.dump({**common, **members}, stream)
        process.stdin.close()
        process.stdin = None
        if process.stdout.read(1):
            return process
        process.communicate()
        return None

    def status(self, status, **members):
        file = Path.home() / f".claude/sessions/{os.getpid()}.json"
        file.parent.mkdir(parents=True, exist_ok=True)
        content = {"pid": os.getpid(), "sessionId": self.session, "status": status, **members}
        file.write_text(json.dumps(content))

    def write_log(self, kind, content, **members):
        with self.log.open("a") as stream:
            print(
                json.dumps({"type": kind, "message": {"content": content}, **members}), file=stream
            )

    def note(self, **what):
        with (self.folder / "received").open("a") as stream:
            print(json.dumps(what), file=stream)

    def draw(self):
        lines = []
        if self.dialogs:
            arguments, dashes = self.dialogs[0]["tool_input"], "╌" * 40
            body = str(arguments.get("command") or arguments.get("file_path") or "")
            lines = [RULE, " Bash command", dashes, *(f" {line}" for line in body.split("\n"))]
            lines += [dashes, " Do you want to proceed?"]
            for index, label in enumerate(CHOICES):
                lines.append(f" {'❯' if index == self.pointer else ' '} {index + 1}. {label}")
            lines.append("Send or clear your message to answer" if self.draft else " esc to cancel")
        if self.draft or not self.dialogs:
            width = os.get_terminal_size().columns - 2
            rows = [r for line in self.draft.split("\n") for r in wrapped(line, width)][-6:]
            hint = "esc to interrupt" if self.is_working else "? for shortcuts"
            lines += [RULE, f"❯\xa0{rows[0]}", *(f"  {row}" for row in rows[1:]), RULE]
            lines.append(f"  ⏸ manual mode on · {hint}")
        sys.stdout.write("\x1b[?2004h\x1b[H\x1b[J" + "\r\n".join(lines))
        sys.stdout.flush()


def wrapped(line, width):
    return [line[start : start + width] for start in range(0, len(line), width)] or [""]


if __name__ == "__main__":
    Program(*sys.argv[1:]).run()
