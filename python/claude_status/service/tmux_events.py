"""What the tracker does for each event from tmux's hooks and keys. tmux/hooks.py sends them."""

from __future__ import annotations

import re
from functools import partial

from claude_status.features.navigation import Position
from claude_status.features.visits import apply_visit
from claude_status.service.features import Features
from claude_status.system.loop import Callback
from claude_status.system.processes import processes
from claude_status.tmux import hooks
from claude_status.tmux.server import Server
from claude_status.tracker.inbox import Message
from claude_status.tracker.tracker import Tracker

_MAX_ECHOES = 8
_TIMEOUT = 0.5  # for an inner server, before `next` goes on without it


class TmuxEvents:
    def __init__(self, tracker: Tracker, features: Features) -> None:
        self.tracker, self.navigation = tracker, features.navigation
        self.recorder = features.recorder
        self.echoes: list[str] = []  # words that `doctor` sent through the hook

    def hear(self, message: Message) -> None:
        event, words = message.event, [*message.arguments, "", "", "", ""][:4]
        # These two need no server: `doctor` names none, and the last pane takes its server along.
        if event == "doctor":
            self.echoes.append(words[0])
            del self.echoes[:-_MAX_ECHOES]
        elif event == "closed":
            left, exited = (set(re.findall(r"%\d+", panes)) for panes in words[1:3])
            self.recorder.on_panes_closed(message.time, words[0], left, exited)

        server = self.tracker.server_for(message.env.get("TMUX", ""), message.env.get("PATH", ""))
        if server is None:
            return
        client, session, pane, trail = words
        here = Position(server, client, session, pane)
        if event == "load":
            server.rewire()
        elif event == "client":
            # tmux 3.1 fires client-detached while the client still counts.
            self.tracker.loop.later(0.1, partial(_check_visits, server))
        elif event == "visit":
            visit = partial(apply_visit, self.tracker, server, words[0], message.time)
            if server.refreshed_at:
                visit()
            server.refresh(visit)  # for a value set by hand, or a pane that has just moved
        elif event == "next":
            # A client in one of this server's panes may have moved since its last snapshot.
            steps = [s.refresh for s in self.tracker.servers.values() if _is_inside(s, server)]
            go = partial(_once_known, here, partial(self.navigation.next, here))
            self.tracker.loop.gather(steps, go, _TIMEOUT)
        elif event == "last":
            _once_known(here, partial(self.navigation.last, here, trail))
        else:
            server.refresh()


def _is_inside(inner: Server, outer: Server) -> bool:
    return any(client.tty in outer.snapshot.by_terminal for client in inner.snapshot.clients)


def _once_known(here: Position, then: Callback) -> None:
    """Waits until the client is in a snapshot. A new client may have the name of one that left."""
    clients = here.server.snapshot.clients
    if any(client.name == here.client and processes.find(client.pid) for client in clients):
        then()
    else:
        here.server.refresh(then)


def _check_visits(server: Server) -> None:
    server.send(list(hooks.CHECK_VISITS))
    server.refresh()
