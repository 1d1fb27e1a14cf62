"""The agents, shells and tmux server of played_desk.py."""

import os
import shlex
import uuid

from claude_status.system import paths
from support.played_tmux import ModelTmux

PROMPT = {"claude": "UserPromptSubmit", "gemini": "BeforeAgent", "copilot": "userPromptSubmitted"}
BOXES = {
    "claude": "{rule}\n❯{}\n{rule}\n",
    "gemini": "{rule}\n Shift+Tab to accept edits\n >{}\n",
}
HOOKS = {
    "finish": ("Stop", {"last_assistant_message": "the secret answer"}),
    "ask": ("PermissionRequest", {"tool_name": "Bash", "tool_input": {"command": "a secret"}}),
    "background": ("Stop", {"background_tasks": [{"type": "shell", "id": "1"}]}),
    "wakeup": ("Stop", {"session_crons": [{"recurring": True}]}),
    "start": ("SessionStart", {"source": "resume"}),
}


class StandIn:
    """As resumable.py. Without a pane, it is a job in the background."""

    def __init__(self, desk, argv, env, cwd, pane="", pid=0):
        self.desk, self.argv, self.env, self.cwd, self.pane = desk, argv, env, cwd, pane
        self.kind, self.server = os.path.basename(argv[0]), desk.server
        self.pid = pid or desk.processes.start(argv, env=env)
        given = [word for flag, word in zip(argv, argv[1:]) if flag in ("--resume", "--session-id")]
        self.session, self.is_resumed = (given or [str(uuid.uuid4())])[0], "--resume" in argv
        desk.stand_ins[self.pid] = self
        self.note("launched")

    def boot(self):
        if self.is_resumed and (self.desk.home / "broken").exists():
            self.end()
            return
        self.note("ready")
        if self.kind in ("claude", "gemini"):
            self.hook("SessionStart", source="resume" if self.is_resumed else "startup")

    def note(self, what):
        facts = {"session": self.session, "pid": self.pid, "argv": self.argv[1:], "env": self.env}
        self.desk.all_notes.append({"what": what, "cwd": self.cwd, "pane": self.pane, **facts})

    def hook(self, event, **fields):
        ids = {"session_id": self.session, "sessionId": self.session, "cwd": self.cwd}
        env = dict(self.env)
        if self.kind == "claude":
            ids["transcript_path"] = f"{self.desk.home}/{self.session}.jsonl"
            env["CLAUDE_PID"] = self.pid
        if self.desk.has_hooks:
            self.desk.hook(self.pid, self.kind, event, {**ids, **fields}, **env)

    def obey(self, line):
        word, _, rest = line.partition(" ")
        if word in HOOKS:
            self.hook(HOOKS[word][0], **HOOKS[word][1])
        elif word == "prompt":
            (self.desk.home / f"{self.session}.jsonl").touch()
            if self.kind == "copilot":
                log = self.desk.home / f".copilot/session-state/{self.session}/events.jsonl"
                self.desk.write(log, "", "a")
            self.hook(PROMPT.get(self.kind, "pre_tool"), prompt="the secret prompt")
        elif word == "mode":
            self.hook("UserPromptSubmit", permission_mode=rest)
        elif word == "box":
            self.server.panes[self.pane].screen = BOXES[self.kind].format(line[3:], rule="─" * 20)
        elif word == "footer":
            self.server.panes[self.pane].screen += rest + "\n"
        elif word == "/clear":
            self.hook("SessionEnd", reason="clear")
            self.session = str(uuid.uuid4())
            self.hook("SessionStart", source="clear")
        elif word == "/exit":
            self.leave("prompt_input_exit")
        self.note(line)

    def leave(self, reason="other"):
        if self.kind in ("claude", "gemini"):
            self.hook("SessionEnd", reason=reason if self.kind == "claude" else "exit")
        elif self.kind == "copilot":
            self.hook("sessionEnd", reason="user_exit")
        self.end()

    def end(self):
        del self.desk.stand_ins[self.pid]
        self.desk.processes.end(self.pid)
        if pane := self.server.panes.get(self.pane):
            self.server.shell(self.pane).job_ended()
            if pane.terminal.pid == self.pid:
                self.server.close(self.pane, by_itself=True)


class Shell:
    """It knows `&&`, variables, `cd`, `export`, `unset`, `exec`, and our own commands."""

    def __init__(self, desk, pane):
        self.desk, self.pane, self.pid = desk, pane, pane.terminal.pid
        self.env = {**desk.env, "TMUX": desk.server.variable, "TMUX_PANE": pane.id}
        self.cwd, self.busy_until, self.typed = str(desk.home), 0, []
        self.wrappers = []  # each an argv, to run the next agent under

    def run(self, line):
        self.typed.append(line)
        self.pane.screen += f"$ {line}\n"
        all(self._command(shlex.split(command)) for command in line.split(" && "))

    def _command(self, words):
        env = dict(self.env)
        while "=" in words[0]:
            env.update([words.pop(0).split("=", 1)])
        if words[0] == "cd":
            self.cwd = words[1]
        elif words[0] == "export":
            self.env.update(word.split("=", 1) for word in words[1:])
        elif words[0] == "unset":
            self.env.pop(words[1], None)
        elif words[:3] == [paths.COMMAND, "restart", "--as"]:
            kept = self.desk.kept.pop(words[3])
            self._start(words[4:], kept.env, kept.cwd)
        elif words[0] == paths.COMMAND:
            result = self.desk.cli(*words[1:], env=env, check=False)
            self.pane.screen += result.stdout + result.stderr
            return not result.returncode
        else:
            self._start(words[words[0] == "command" :], env, self.cwd)
        return True

    def _start(self, argv, env, cwd):
        table, pid = self.desk.processes, self.pid
        if argv[0] == "exec":
            argv = table.commands[pid] = argv[1:]
            table.variables[pid] = env
        elif not (self.desk.bin / argv[0]).exists():
            self.pane.screen += f"sh: {argv[0]}: not found\n"
            return
        else:
            for words in [*self.wrappers, self.desk.execs.get(argv[0], argv[:1]) + argv[1:]]:
                pid = table.start(words, pid, env=env, job=pid == self.pid)
            self.give_terminal(table.running[pid].group)
        stand_in = StandIn(self.desk, argv, env, cwd, self.pane.id, pid)
        if self.desk.boot_time:
            self.desk.loop.later(self.desk.boot_time, stand_in.boot)
        else:
            stand_in.boot()

    def job_ended(self):
        self.give_terminal(self.pid)

    def give_terminal(self, group):
        running = self.desk.processes.running
        if self.pid in running:
            running[self.pid] = running[self.pid]._replace(foreground=group)


class DeskTmux(ModelTmux):
    def __init__(self, *arguments):
        self._shells = {}
        super().__init__(*arguments)

    def shell(self, pane):
        if pane not in self._shells:
            self._shells[pane] = Shell(self.rig, self.panes[pane])
        return self._shells[pane]

    def cli(self, *arguments, **options):
        return self.rig.cli(*arguments, env={**self.rig.env, "TMUX": self.variable}, **options)

    def state(self, pane):
        return self.options.get((self.panes[pane].window.id, "@claude_status"), "idle")

    def close(self, pane, by_itself=False):
        """With what tmux's hooks tell of it. The last pane takes the server along."""
        exited = pane * by_itself + self.options.get(("", "@_claude_exited"), "")
        left = "".join(self.panes.keys() - {pane})
        if name := self.options.get(("", "@_claude_recorded")):
            self.tell("closed", name, f"left={left}", f"exited={exited}")
        self.rig.settle()
        self._hang_up([pane])
        self.close_pane(pane, by_itself) if left else self.kill()

    def kill(self):
        self.processes.end(self.pid)
        self._hang_up(self.panes)
        super().kill()

    def _hang_up(self, panes):
        for each in list(self.rig.stand_ins.values()):
            if each.server is self and each.pane in panes:
                each.pane, pane = "", each.pane
                each.leave()
                each.pane = pane

    def _new_window(self, words):
        [session] = (s for s in self.sessions.values() if words[1].startswith(s.id + ":"))
        pane = self.panes[self.window("work", session.name)]
        return [self._expand(words[3], session, pane)]

    def _kill_pane(self, words):
        self.close(words[1])

    def _show_options(self, words):
        if words[0] == "-pqv":
            return [self.options.get((words[2], words[3]), "")]
        return super()._show_options(words)

    def _pane_variables(self, session, pane):
        cursor = {"cursor_y": pane.screen.count("\n"), "pane_height": 30, "pane_in_mode": 0}
        return {**super()._pane_variables(session, pane), **cursor, "default-shell": "/bin/sh"}
