"""Starts an ended agent again from its pane's shell, and watches until the tracker has it back."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from claude_status import client, protocol
from claude_status.client.address import server_address
from claude_status.core.conversations import Entry
from claude_status.core.errors import UserError
from claude_status.restore.restart import keeper
from claude_status.restore.restart.stages import Restart
from claude_status.restore.resume import lines, restorer
from claude_status.system import paths
from claude_status.tmux import keyboard, shells
from claude_status.tmux.gateway import Tmux
from claude_status.tmux.keyboard import Keyboard
from claude_status.tmux.snapshot import Pane, Snapshot

_POLL = 0.2
_STEADY = 2.0  # seconds for which a shell must keep the terminal before we conclude anything


def bring_back(tmux: Tmux, restarts: Sequence[Restart]) -> dict[str, str]:
    """What went wrong with each restart, by key; empty if the conversation is back."""
    comebacks = [_Comeback(tmux, restart, time.time()) for restart in restarts]
    problems: dict[str, str] = {}
    while comebacks := [each for each in comebacks if each.restart.key not in problems]:
        cut_off = client.ask(protocol.ListCutOff(socket=restarts[0].socket, **server_address(tmux)))
        snapshot = Snapshot.of(tmux)
        for each in comebacks:
            if (problem := each.advance(cut_off, snapshot)) is not None:
                problems[each.restart.key] = problem
        time.sleep(_POLL)
    return problems


def edits_a_line(pane: Pane) -> bool:
    """Whether a shell's line editor has the pane. `read` and scripts leave other terminal modes."""
    process = keyboard.foreground(pane.pid)
    shell = shells.shell_name(process.pid) if process else ""
    with suppress(UserError):
        if process and shell in shells.LINE_EDITORS:
            return shells.is_editing(process, shell)
    return False


@dataclass
class _Comeback:
    tmux: Tmux
    restart: Restart
    step_at: float  # when we began to wait for the prompt, and then for the agent
    is_started: bool = False
    shell_since: float = 0.0
    refusal: str = ""  # why the line could not be typed

    def advance(self, cut_off: protocol.Waiting, snapshot: Snapshot) -> str | None:
        """What went wrong, or an empty string. None while the agent is on its way."""
        key, now = self.restart.key, time.time()
        if key not in cut_off["entries"]:
            return ""
        entry = Entry.from_json(cut_off["entries"][key])
        pane = snapshot.panes.get(entry.pane)
        if pane is None:
            return "its pane has closed"
        shell = shells.interactive_shell(pane)
        self.shell_since = (self.shell_since or now) if shell else 0.0
        is_steady = bool(shell) and now - self.shell_since > _STEADY
        # A worker that was killed may have typed the line, or only been about to.
        self.is_started |= key in cut_off["starting"] or (entry.typed and not shell)
        if self.is_started:
            if is_steady and key not in cut_off["starting"]:
                return f"{entry.kind} ended at once; look at pane {pane.id}"
            is_late = now - self.step_at > restorer.START_TIMEOUT
            return f"not confirmed yet; look at pane {pane.id}" if is_late else None
        missing = lines.missing_settings(entry)
        if lacking := [each for each in missing if each not in self.restart.agreed]:
            return f"held, as it would lack {', '.join(lacking)}"
        last_keys = [each.activity for each in snapshot.clients if each.pane_id == pane.id]
        is_untouched = all(at <= self.restart.begun_at for at in last_keys)
        is_known = bool(shells.at_prompt(self.tmux, pane))
        if is_known or (is_steady and is_untouched and edits_a_line(pane)):
            self._type(entry, pane, shell, is_known)
        if time.time() - self.step_at > restorer.SHELL_TIMEOUT:
            return self.refusal or f"no shell prompt in pane {pane.id}"
        return None

    def _type(self, entry: Entry, pane: Pane, shell: str, is_known_prompt: bool) -> None:
        """A prompt of any look will do if nobody has typed since the agent had the pane."""
        words = [paths.COMMAND, "restart", "--as", keeper.name_for(entry), *lines.argv(entry)]
        line = " ".join(shells.quote(word, shell) for word in words)
        self._note(typed=True)
        try:
            if is_known_prompt:
                shells.type_line(self.tmux, pane, line)
            elif process := keyboard.foreground(pane.pid):
                keys = Keyboard(self.tmux, pane.id, process.pid, process.started, is_shell=True)
                keys.press("C-u")
                keys.paste(line)
                keys.press("Enter")
        except UserError as error:
            self._note(typed=False)
            self.refusal = f"nothing was typed in pane {pane.id}: {error}"
        else:
            self.is_started, self.step_at, self.shell_since = True, time.time(), 0.0

    def _note(self, *, typed: bool) -> None:
        socket, key = self.restart.socket, self.restart.key
        client.ask(protocol.NoteResuming(socket=socket, key=key, typed=typed))
