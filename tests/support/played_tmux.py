"""A model of a tmux server, with the sessions, clients and commands that the features use.

It evaluates no format but a plain variable, and runs no hook: it tells of a visit by itself. So
tests of what tmux draws, and of which moves are visits, need the real one.
"""

import itertools
import os
import re
from dataclasses import dataclass, field

from claude_status.tmux.gateway import FIELD

_WORD = re.compile(rb'"([^"]*)"|;')
_VARIABLE = re.compile(r"#\{([@\w-]+)\}")


@dataclass(eq=False)
class Window:
    id: str
    name: str
    panes: list = field(default_factory=list)
    active: object = None
    is_zoomed: bool = False


@dataclass(eq=False)
class Pane:
    id: str
    window: Window
    terminal: object
    command: list
    title: str = ""
    screen: str = ""


@dataclass(eq=False)
class Session:
    id: str
    name: str
    windows: list  # grouped sessions share the list
    current: Window = None


class Client:
    def __init__(self, server, session, terminal, control):
        self.server, self.session, self.terminal, self.control = server, session, terminal, control
        self.name = terminal.path
        self.pid = server.processes.start(["tmux"], terminal.pid, env=terminal.env)
        self.messages = []  # on its status line
        self.termtype, self.flags = "", "attached,focused"
        self.type()

    @property
    def pane(self):
        return self.session.current.active.id

    def type(self):
        self.activity = int(self.server.rig.now)
        self.server.processes.reads[self.name] = self.server.rig.now

    def go(self, target):
        """Moves by hand to a pane, or to a window by its name."""
        self.type()
        self.server.select(target, self.session)

    def press(self, key):
        """`key` is `next` or `last`. Returns the pane that the client shows afterwards."""
        self.type()
        trail = self.server.options.get(("", "@_claude_trail"), "")
        self.server.tell(key, self.name, self.session.id, self.pane, trail)
        self.server.rig.settle()
        return self.pane

    def detach(self):
        self.server.clients.remove(self)
        self.server.processes.end(self.pid)
        self.server.changed()


class ModelTmux:
    """It starts with one session, `main`, whose one window is `home`."""

    def __init__(self, rig, socket):
        self.rig, self.processes, self.socket = rig, rig.processes, socket
        self.pid = self.processes.start(["tmux"])
        self.variable = f"{socket},{self.pid},0"
        self.sessions, self.panes, self.clients = {}, {}, []
        self.options = {}  # by the id of their owner, which is empty for global ones, and name
        self.settings, self.keys, self.environment = {}, {}, {}
        self.commands = []  # all that the tracker has sent
        self._numbers = {kind: itertools.count() for kind in "%@$"}
        self._views, self._focus = set(), set()
        self.session("main", window="home")

    # What a user does

    def session(self, name, group=None, window="shell"):
        shared = self.sessions[group].windows if group else []
        session = self.sessions[name] = Session(self._new_id("$"), name, shared)
        if not group:
            self.window(window, name)
        session.current = shared[0]

    def window(self, name, session="main", command=("-sh",)):
        """Returns the id of its pane."""
        window = Window(self._new_id("@"), name)
        self.sessions[session].windows.append(window)
        window.active = self._new_pane(window, command)
        return window.active.id

    def split(self, target):
        return self._new_pane(self.find(target).window, ["-sh"]).id

    def agent(self, name=None, kind="claude", beside=None, session="main", **options):
        """An agent in a new window, or in a split beside a pane."""
        pane = self.split(beside) if beside else self.window(name, session)
        self.changed()
        return self.rig.agent(self.panes[pane].terminal, kind, self, pane, **options)

    def attach(self, session="main", control=False, inside=None, **env):
        """From a new terminal with these variables, or from the pane `inside` of another server."""
        terminal = inside.terminal if inside else self.rig.terminal(**env)
        self.clients.append(Client(self, self.sessions[session], terminal, control))
        self.changed()
        return self.clients[-1]

    def set(self, name, value):
        self.settings[name] = value
        self.tell("load")
        self.rig.settle()

    def select(self, target, session=None):
        pane = self.find(target)
        self._focus_on(pane)
        (session or self._sessions_of(pane.window)[0]).current = pane.window
        self.changed()

    def zoom(self, target):
        self.find(target).window.is_zoomed = True
        self.changed()

    def respawn(self, target, command):
        pane = self.find(target)
        pane.terminal.close()
        pane.terminal, pane.command = self.rig.terminal(self.pid), list(command)

    def close_pane(self, id, by_itself=False):
        pane = self.panes.pop(id)
        pane.terminal.close()
        window = pane.window
        window.panes.remove(pane)
        if window.active is pane and window.panes:
            window.active = window.panes[0]
        for session in self.sessions.values() if not window.panes else ():
            session.windows[:] = [each for each in session.windows if each is not window]
            session.current = session.windows[0] if session.current is window else session.current
        if by_itself:
            self.options["", "@_claude_exited"] = id + self.options.get(("", "@_claude_exited"), "")
        self.changed()

    def kill(self):
        for pane in self.panes.values():
            pane.terminal.close()
        self.processes.end(self.pid)

    # What a test reads

    def find(self, target):
        """A pane by its id, or the active pane of the window with this name."""
        named = (pane.window.active for pane in self.panes.values() if pane.window.name == target)
        return self.panes.get(target) or next(named)

    def badges(self):
        """The state of each window that has one, by its name."""
        windows = {pane.window for pane in self.panes.values()}
        states = {w.name: self.options.get((w.id, "@claude_status")) for w in windows}
        return {name: state for name, state in states.items() if state}

    # What tmux's hooks do

    def tell(self, event, *words):
        self.rig.hear_tmux(self, event, words)

    def changed(self):
        self._tell_visits()
        self.tell("layout")
        self.rig.settle()

    def _tell_visits(self):
        views = {(client, client.session.current) for client in self.clients}
        focus = {window.active for _, window in views}
        words = [f"+{pane.id}" for pane in focus - self._focus]
        words += [f"-{pane.id}" for pane in self._focus - focus]
        words += [f"{w.id}:{w.active.id * w.is_zoomed}" for _, w in views ^ self._views]
        for pane in focus - self._focus:
            if (pane.id, "@_claude_agent") in self.options:
                trail = self.options.get(("", "@_claude_trail"), "")
                self.options["", "@_claude_trail"] = f"{pane.id}/{trail}"
        self._views, self._focus = views, focus
        if words:
            self.tell("visit", "/".join(words))

    # What the tracker sends

    def answer(self, argv, stdin=b""):
        commands = [list(words) for is_end, words in _split(argv[4:]) if not is_end]
        if commands[-1] == ["source-file", "-"]:
            words = (_unquote(found) for found in _WORD.finditer(stdin))
            commands[-1:] = [list(words) for is_end, words in _split(words) if not is_end]
        self.commands += commands
        printed = []
        for name, *words in commands:
            run = getattr(self, "_" + name.replace("-", "_"), lambda words: ())
            printed += run(words) or ()
        if any(name.startswith(("select-", "switch-")) for name, *_ in commands):
            self._tell_visits()
            self.tell("layout")
        return "\n".join(printed) + "\n"

    def _show_options(self, words):
        if "exit-empty" in words[-1]:  # what tells the gateway that this is the right server
            return ["exit-empty on"]
        return ["@_claude_wired ''", *(f"{name} '{text}'" for name, text in self.settings.items())]

    def _show_environment(self, words):
        return map("=".join, self.environment.items())

    def _if_shell(self, words):
        keys = self.keys.items() if words[-1].startswith("list-keys") else ()
        return [f"bind-key -T prefix {key} {command}" for key, command in keys]

    def _set_option(self, words):
        flags, *words = words
        owner, name, *value = words[1:] if words[0] == "-t" else ["", *words]
        if "u" in flags:
            self.options.pop((owner, name), None)
        elif "F" not in flags:
            self.options[owner, name] = value[0]

    def _list_panes(self, words):
        return [
            self._expand(words[-1], session, pane)
            for session in self.sessions.values()
            for window in session.windows
            for pane in window.panes
        ]

    def _list_clients(self, words):
        return [self._expand(words[-1], c.session, self.panes[c.pane], c) for c in self.clients]

    def _display_message(self, words):
        if "-p" in words:
            pane = self.panes.get(_flag(words, "-t"))
            return [self._expand(words[-1], pane and self._sessions_of(pane.window)[0], pane)]
        text = words[-1].replace("##", "#").replace("%%", "%")
        return self._client(_flag(words, "-c")).messages.append(text)

    def _capture_pane(self, words):
        return [self.panes[_flag(words, "-t")].screen]

    def _select_pane(self, words):
        self._focus_on(self._target(words)[1])

    def _select_window(self, words):
        session, pane = self._target(words)
        session.current = pane.window

    def _switch_client(self, words):
        self._select_window(words)
        self._client(_flag(words, "-c")).session = self._target(words)[0]

    def _new_window(self, words):
        [session] = (s for s in self.sessions.values() if s.id + ":" == _flag(words, "-t"))
        pane = self.window(_flag(words, "-n"), session.name, words[words.index("-n") + 2 :])
        return [self._expand(words[1], session, self.panes[pane])]

    def _respawn_pane(self, words):
        self.respawn(_flag(words, "-t"), words[words.index("-t") + 2 :])

    def _target(self, words):
        session_id, pane_id = re.fullmatch(r"(\$\d+):@\d+\.(%\d+)", _flag(words, "-t")).groups()
        [session] = (each for each in self.sessions.values() if each.id == session_id)
        return session, self.panes[pane_id]

    def _client(self, name):
        return next(client for client in self.clients if client.name == name)

    def _sessions_of(self, window):
        return [session for session in self.sessions.values() if window in session.windows]

    def _focus_on(self, pane):
        pane.window.is_zoomed &= pane.window.active is pane
        pane.window.active = pane

    def _new_id(self, kind):
        return f"{kind}{next(self._numbers[kind])}"

    def _new_pane(self, window, command):
        pane = Pane(self._new_id("%"), window, self.rig.terminal(self.pid), list(command))
        self.panes[pane.id] = pane
        window.panes.append(pane)
        return pane

    def _expand(self, template, session=None, pane=None, client=None):
        owners = ("", pane.id, pane.window.id, session.id) if pane else ("",)
        values = {name: text for (owner, name), text in self.options.items() if owner in owners}
        values |= {"pid": self.pid, "version": "3.6"}
        values |= self._pane_variables(session, pane) if pane else {}
        values |= _client_variables(client) if client else {}

        def expand(part):
            if "," in part:  # a condition
                return ""
            return _VARIABLE.sub(lambda found: str(values.get(found[1], "")), part)

        return FIELD.join(map(expand, template.split(FIELD)))

    def _pane_variables(self, session, pane):
        window, terminal = pane.window, pane.terminal
        jobs = [each.pid for each in self.processes.everything() if each.parent == terminal.pid]
        return {
            "pane_id": pane.id,
            "pane_pid": terminal.pid,
            "pane_tty": terminal.path,
            "pane_title": pane.title,
            "pane_current_command": self.processes.argv(jobs[-1])[0] if jobs else "sh",
            "pane_index": window.panes.index(pane),
            "pane_active": int(window.active is pane),
            "window_id": window.id,
            "window_index": session.windows.index(window),
            "window_name": window.name,
            "window_active": int(session.current is window),
            "window_zoomed_flag": int(window.is_zoomed),
            "session_id": session.id,
            "session_name": session.name,
        }


def _client_variables(client):
    return {
        "client_name": client.name,
        "client_tty": client.name,
        "client_pid": client.pid,
        "client_activity": client.activity,
        "client_control_mode": int(client.control),
        "client_termname": client.terminal.env.get("TERM", "xterm"),
        "client_termtype": client.termtype,
        "client_flags": client.flags,
    }


def _split(words):
    return itertools.groupby(words, lambda word: word == ";")


def _unquote(found):
    if found[1] is None:
        return ";"
    return os.fsdecode(re.sub(rb"\\(\d{3})", lambda code: bytes([int(code[1], 8)]), found[1]))


def _flag(words, name):
    return words[words.index(name) + 1] if name in words else None
