"""Shows one desktop notification, from a process of its own, with its text in no arguments.

`notify-send` takes text only as arguments, which any local user can read. So on Linux we make the
D-Bus call ourselves. If that fails, `notify-send` gets only the title, which has no agent's words.
"""

from __future__ import annotations

import json
import os
import socket
import struct
import sys
from contextlib import suppress

from claude_status.system import paths

_APPLICATION = "claude-status"
_BUS, _NOTIFICATIONS = "org.freedesktop.DBus", "org.freedesktop.Notifications"
_CALL, _RETURN, _ERROR = 1, 2, 3  # types of message
_TIMEOUT = 10.0


def call(title: str, body: str, platform: str = sys.platform) -> tuple[list[str], bytes]:
    """The program to run, and its standard input."""
    if platform == "darwin":
        title, body = (text.replace("\\", "\\\\").replace('"', '\\"') for text in (title, body))
        return ["osascript", "-"], f'display notification "{body}" with title "{title}"\n'.encode()
    body = body.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")  # read as markup
    return [*paths.PYTHON, paths.MAIN, "--desktop"], json.dumps([title, body]).encode()


def main() -> None:
    title, body = json.load(sys.stdin)
    with suppress(OSError, struct.error):
        if _notify(title, body):
            return
    os.execvp("notify-send", ["notify-send", f"--app-name={_APPLICATION}", "--", title])


def _notify(title: str, body: str) -> bool:
    # The sender, no id to replace, no icon, the text, no actions or hints, and the usual time.
    arguments = _string(_APPLICATION) + bytes(4) + _string("") + _string(title) + _string(body)
    arguments = _padded(arguments + bytes(8), 8) + struct.pack("<i", -1)
    with socket.socket(socket.AF_UNIX) as bus, bus.makefile("rb") as replies:
        bus.settimeout(_TIMEOUT)
        bus.connect(_bus_path())
        bus.sendall(f"\0AUTH EXTERNAL {str(os.getuid()).encode().hex()}\r\n".encode())
        if not replies.readline().startswith(b"OK"):
            return False
        notify = _message(2, _NOTIFICATIONS, "Notify", "susssasa{sv}i", arguments)
        bus.sendall(b"BEGIN\r\n" + _message(1, _BUS, "Hello") + notify)
        kinds: list[int] = []
        while kinds.count(_RETURN) < 2 and _ERROR not in kinds:  # signals come between the answers
            head = replies.read(16)
            kind, size, fields = struct.unpack("<>"[head[:1] == b"B"] + "xBxxI4xI", head)
            replies.read(fields + -fields % 8 + size)
            kinds.append(kind)
        return _ERROR not in kinds


def _bus_path() -> str:
    from urllib.parse import unquote  # half a megabyte, which the tracker has no use for

    address = os.environ.get("DBUS_SESSION_BUS_ADDRESS", "").partition(";")[0]
    keys = dict(pair.partition("=")[::2] for pair in address.removeprefix("unix:").split(","))
    if "abstract" in keys:
        return "\0" + unquote(keys["abstract"])
    return unquote(keys.get("path", "")) or os.environ.get("XDG_RUNTIME_DIR", os.devnull) + "/bus"


def _message(serial: int, service: str, method: str, types: str = "", body: bytes = b"") -> bytes:
    """A method call, as the D-Bus specification lays it out. Each field has a code and a type."""
    path = "/" + service.replace(".", "/")  # the service is both interface (2) and destination (6)
    fields = {b"\1\1o": path, b"\2\1s": service, b"\3\1s": method, b"\6\1s": service}
    header = b"".join(_padded(code + b"\0" + _string(text), 8) for code, text in fields.items())
    header += b"\10\1g\0" + bytes([len(types)]) + types.encode() + b"\0"
    start = struct.pack("<cBBBIII", b"l", _CALL, 0, 1, len(body), serial, len(header))
    return _padded(start + header, 8) + body


def _string(text: str) -> bytes:
    data = text.encode()
    return _padded(struct.pack("<I", len(data)) + data + b"\0", 4)


def _padded(data: bytes, boundary: int) -> bytes:
    return data + bytes(-len(data) % boundary)
