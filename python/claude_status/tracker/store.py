"""Saves the tracker's state, so that the next tracker goes on where this one stopped.

Setting any value marks the store as changed, so no caller has to remember to save.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from claude_status.system.files import write_private
from claude_status.system.log import log
from claude_status.system.stored import Json
from claude_status.tracker.upgrades import FORMAT


class Storage:
    """One JSON value that survives the tracker."""

    def __init__(self, value: Any, changed: Callable[[], None]) -> None:
        self.text, self._changed = json.dumps(value), changed

    def get(self, default: Any) -> Any:
        """Returns a copy: a change counts only once it is passed to `set`."""
        value = json.loads(self.text)
        return default if value is None else value

    def set(self, value: Any) -> None:
        text = json.dumps(value)
        if text != self.text:
            self.text = text
            self._changed()


class Store:
    def __init__(self, path: str) -> None:
        self._path = path
        self.on_change: Callable[[], object] = lambda: None
        self._is_changed = self.is_failing = False
        self._agents: dict[str, str] = {}  # as JSON, by id, since few agents change between saves
        self._changed_agents: dict[str, Callable[[], Json]] = {}
        self.opened: set[str] = set()  # the storage names asked for since this was last cleared
        content = self._read()
        self.found_agents: list[Json] = content["agents"]
        self._storage = {n: Storage(v, self._mark_changed) for n, v in content["storage"].items()}

    def storage(self, name: str) -> Storage:
        self.opened.add(name)
        return self._storage.setdefault(name, Storage(None, self._mark_changed))

    def put_agent(self, id: str, to_json: Callable[[], Json]) -> None:
        self._changed_agents[id] = to_json
        self._mark_changed()

    def drop_agent(self, id: str) -> None:
        self._agents.pop(id, None)
        self._changed_agents.pop(id, None)
        self._mark_changed()

    def save(self) -> None:
        if not self._is_changed:
            return
        for id, to_json in self._changed_agents.items():
            self._agents[id] = json.dumps(to_json())
        self._changed_agents.clear()
        agents = ",".join(self._agents.values())
        storage = ",".join(f'"{name}": {each.text}' for name, each in self._storage.items())
        text = f'{{"version": {FORMAT.version}, "agents": [{agents}], "storage": {{{storage}}}}}'
        try:
            write_private(self._path, text)
            self._is_changed = self.is_failing = False
        except OSError as error:
            if not self.is_failing:
                log(f"cannot save the state: {error}")
            self.is_failing = True

    def _mark_changed(self) -> None:
        self._is_changed = True
        self.on_change()

    def _read(self) -> Json:
        try:
            content = FORMAT.read(self._path)
            return {"agents": list(content["agents"]), "storage": dict(content.get("storage", {}))}
        except FileNotFoundError:
            pass
        except (OSError, ValueError, LookupError, TypeError) as error:
            log(f"{self._path} is set aside as {self._path}.unreadable: {error}")
            with suppress(OSError):
                os.replace(self._path, self._path + ".unreadable")
        return {"agents": [], "storage": {}}
