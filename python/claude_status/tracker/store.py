"""Saves the tracker's state, so that the next tracker goes on where this one stopped."""

from __future__ import annotations

import json
import os
from contextlib import suppress

from claude_status.files import write_private
from claude_status.tracker.agent import Agent
from claude_status.tracker.hub import Tracker
from claude_status.tracker.inbox import Inbox
from claude_status.tracker.log import contained, log

FORMAT = 1
FILE = "state.json"


class Store:
    def __init__(self, tracker: Tracker, inbox: Inbox) -> None:
        self.tracker, self.inbox = tracker, inbox
        self._failing = False

    def save(self) -> None:
        tracker = self.tracker
        if not tracker.unsaved and not self._failing:
            return
        tracker.unsaved = False
        rest = {
            "version": FORMAT,
            "handled": self.inbox.handled,
            "servers": {s.key: [s.tmux.variable, s.tmux.binary] for s in tracker.servers.values()},
            "heard": tracker.heard,
            "memory": tracker.memory,
        }
        agents = ",".join(agent.saved() for agent in tracker.agents.values())
        try:
            write_private(FILE, f'{json.dumps(rest)[:-1]}, "agents": [{agents}]}}')
            self._failing = False
        except OSError as error:
            if not self._failing:
                log(f"cannot save the state: {error}")
            self._failing = True
        self.inbox.empty_handled()  # on a full disk too, where new events need the room

    def load(self) -> None:
        try:
            with open(FILE, "rb") as stream:
                stored = json.load(stream)
            if stored["version"] != FORMAT:
                raise ValueError(f"it has format {stored['version']}")
            servers, agents = dict(stored["servers"]), list(stored["agents"])
            self.inbox.skip(stored["handled"])
            self.tracker.heard = int(stored["heard"])
            self.tracker.memory = dict(stored["memory"])
        except FileNotFoundError:
            return
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            log(f"{FILE} is set aside as {FILE}.unreadable: {error}")
            with suppress(OSError):
                os.replace(FILE, FILE + ".unreadable")
            return
        for key, (variable, binary) in servers.items():
            self.tracker.server_for(variable, os.path.dirname(binary), expected_key=key)
        for entry in agents:
            with contained():
                self.tracker.add(Agent.from_json(entry))

    def drop_orphans(self) -> None:
        """Once the outputs are there to hear of it, let go of agents whose server has gone."""
        for agent in list(self.tracker.agents.values()):
            if agent.server and agent.server not in self.tracker.servers:
                self.tracker.leave_pane(agent)
