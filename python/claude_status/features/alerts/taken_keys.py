"""Tells the user, once, that a key which the plugin wants is bound to something else."""

from __future__ import annotations

from functools import partial

from claude_status.features.status_line import after_pause, show
from claude_status.system.invocation import command, is_on_path
from claude_status.tmux import messages, wiring
from claude_status.tmux.options import Settings
from claude_status.tmux.server import Server
from claude_status.tmux.snapshot import Client
from claude_status.tracker.interface import Feature, Tracking


class TakenKeys(Feature):
    def __init__(self, tracker: Tracking) -> None:
        super().__init__(tracker)
        self._storage = tracker.storage("taken_keys")
        self._told: list[str] = list(self._storage.get([]))  # each is `OPTION KEY`
        self._checked: dict[str, tuple[Settings, set[int]]] = {}  # by server

    def on_rows(self) -> None:
        """Checks after each attach, and after each load, which gives a server new settings."""
        before, self._checked = self._checked, {}
        for server in self.tracker.servers.values():
            readers = messages.readers(server.snapshot)
            self._checked[server.key] = server.settings, {reader.pid for reader in readers}
            if readers and self._checked[server.key] != before.get(server.key):
                latest = max(readers, key=lambda reader: reader.activity)
                # The pause also lets a plugin that loads after us bind its keys.
                after_pause(server, latest.name, partial(self._survey, server))

    def _survey(self, server: Server, client: Client) -> None:
        server.send(wiring.SURVEY, partial(self._tell, server, client))

    def _tell(self, server: Server, client: Client, ok: bool, output: str) -> None:
        refused = wiring.Survey(output).refused_keys()
        new = {name: key for name, key in refused.items() if f"{name} {key}" not in self._told}
        if new and show(server, _words(new), client.name):
            self._told += [f"{name} {key}" for name, key in new.items()]
            self._storage.set(self._told)
            self.tracker.save()


def _words(keys: dict[str, str]) -> str:
    """Short enough for 80 columns, which a command with its whole path would not be."""
    if len(keys) > 1:
        names = ", ".join(keys.values())
        advice = f"see `{command('doctor')}`" if is_on_path() else f"set {', '.join(keys)}"
        return f"claude-status: prefix {names} are taken; {advice}"
    [(option, key)] = keys.items()
    return f"claude-status: prefix {key} is taken; set {option} to a free key"
