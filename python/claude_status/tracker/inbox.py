"""Reads what scripts/hook drops: a payload in SLOT.body, then the event in SLOT.head.

A slot is emptied only after the state that it changed has been saved, so a tracker that is killed
loses nothing: the next tracker reads those events again.
"""

from __future__ import annotations

import json
import os
import re
import time
from contextlib import suppress
from typing import Any, NamedTuple

from claude_status.system import stored

HEAD = stored.Format()  # a step gets the fields by name, with all of `argument` in a list
MAX_PAYLOAD = 2 << 20  # the hook cuts at 1 MiB; bash outside POSIX mode counts double
_END = b"\0end\0"
_ABANDONED = 30.0  # seconds after which a body with no head belongs to a hook that was killed
_MEMBER = re.compile(r'\s*[{,]\s*"([^"\\]*)"\s*:\s*')


class Message(NamedTuple):
    time: float
    pid: int
    parent: int
    root: str
    agent: str
    event: str
    arguments: list[str]
    env: dict[str, str]
    payload: dict[str, Any]
    namespace: str = ""  # of the hook's pids; empty if the hook could see the tracker's process
    slot: str = ""  # empty if the message came through the pipe
    waits: bool = False  # the hook stays, for an answer to its dialog


class Inbox:
    def __init__(self, folder: str, wake_fd: int) -> None:
        self._folder, self.wake_fd = folder, wake_fd
        self._piped = b""
        self._unfinished: dict[tuple[str, float], float] = {}  # when each file was first seen
        self._read: dict[str, float] = {}  # slots that were read, and when each was filled
        self.handled: dict[str, float] = {}  # the read slots that are ready to be emptied

    def skip(self, handled: dict[str, float]) -> None:
        """Take over the slots that a saved state had already counted."""
        for slot, filled_at in handled.items():
            with suppress(OSError):
                if os.stat(f"{self._folder}/{slot}.head").st_mtime == filled_at:
                    self._read[slot] = self.handled[slot] = filled_at

    def read(self) -> list[Message]:
        messages = self._from_pipe()
        for name in os.listdir(self._folder):
            if name.endswith(".head") and name[:-5] not in self._read:
                with suppress(OSError):
                    messages += self._from_slot(name[:-5])
        # File times can tie. Pids rise, except when they wrap.
        return sorted(messages, key=lambda message: (message.time, message.pid))

    def note_handled(self, message: Message) -> None:
        if message.slot:
            self.handled[message.slot] = self._read[message.slot]

    def is_empty(self) -> bool:
        return not os.listdir(self._folder)

    def empty_handled(self) -> None:
        for slot in self.handled:
            self._empty(slot)
            del self._read[slot]
        self.handled.clear()

    def sweep(self) -> None:
        """Free the slots of hooks that were killed. File ages would lie after a laptop's sleep."""
        now, unfinished = time.monotonic(), {}
        for name in os.listdir(self._folder):
            slot = name.partition(".")[0]
            with suppress(OSError):
                if slot not in self._read:
                    key = name, os.stat(f"{self._folder}/{name}").st_mtime
                    unfinished[key] = self._unfinished.get(key, now)
                    if now - unfinished[key] > _ABANDONED:
                        self._empty(slot)
        self._unfinished = unfinished

    def _empty(self, slot: str) -> None:
        for part in ("head", "body"):  # the body last: while it exists, the slot is taken
            with suppress(OSError):
                os.unlink(f"{self._folder}/{slot}.{part}")

    def _from_slot(self, slot: str) -> list[Message]:
        with open(f"{self._folder}/{slot}.head", "rb") as stream:
            head = stream.read(MAX_PAYLOAD)
            filled_at = os.fstat(stream.fileno()).st_mtime
        if not head.endswith(_END):
            return []  # still being written
        body = b""
        with suppress(FileNotFoundError), open(f"{self._folder}/{slot}.body", "rb") as stream:
            body = stream.read(MAX_PAYLOAD)
        message = parse(head, body, filled_at)
        if message is None:
            self._empty(slot)
            return []
        if not message.agent:
            return [message]  # the slot stays for a tracker that can read it, or for the sweep
        self._read[slot] = filled_at
        return [message._replace(slot=slot)]

    def _from_pipe(self) -> list[Message]:
        """The pipe brings single NULs that wake us, or whole heads when the disk is full."""
        with suppress(BlockingIOError):
            self._piped += os.read(self.wake_fd, 1 << 16)
        *heads, rest = self._piped.split(_END)
        self._piped = rest.lstrip(b"\0")[-MAX_PAYLOAD:]
        messages = (parse(head, b"", time.time()) for head in heads)
        return [message for message in messages if message]


def parse(head: bytes, body: bytes, at: float) -> Message | None:
    """From a head in a later format we take only `root`, the copy that can read the rest."""
    pairs = [os.fsdecode(field).partition("=")[::2] for field in head.split(b"\0")]
    fields: dict[str, Any] = {name: value for name, value in pairs if value}
    fields["argument"] = [value for name, value in pairs if name == "argument"]
    fields["version"] = to_pid(fields.get("format", ""))
    if fields["version"] > HEAD.version:
        return Message(at, 0, 0, fields.get("root", ""), "", "", [], {}, {})
    try:
        fields = HEAD.upgrade(fields)
    except stored.Unreadable:
        return None
    if "agent" not in fields:
        return None
    return Message(
        time=at,
        pid=to_pid(fields.get("pid", "")),
        parent=to_pid(fields.get("parent", "")),
        root=fields.get("root", ""),
        agent=fields["agent"],
        event=fields.get("event", ""),
        arguments=fields["argument"],
        env={name: value for name, value in fields.items() if name.isupper()},
        payload=parse_payload(body),
        namespace=fields.get("namespace", ""),
        waits="waits" in fields,
    )


def to_pid(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else 0


def parse_payload(body: bytes) -> dict[str, Any]:
    """The complete members of a JSON object. The hook cuts a large payload short."""
    text = body.decode("utf-8", "replace")
    decoder = json.JSONDecoder(strict=False)
    members, position = {}, 0
    with suppress(ValueError, RecursionError):
        while member := _MEMBER.match(text, position):
            members[member[1]], position = decoder.raw_decode(text, member.end())
    return members
