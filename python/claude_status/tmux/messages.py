"""Status-line messages that last long enough to read, on every tmux from 3.1.

tmux's own messages last 0.75 s. As with those, a key ends the message and still reaches the pane.
"""

from __future__ import annotations

import os
import re

from claude_status.core.text import one_line
from claude_status.system.invocation import command
from claude_status.tmux.gateway import Command, Tmux, literal, quote, script
from claude_status.tmux.language import escaped, in_background
from claude_status.tmux.snapshot import Client, Snapshot

SECONDS = 5
_MAX_SECONDS = 60
_MAX_CHARACTERS = 400
_REDRAWS_PER_SECOND = 4


def show(tmux: Tmux, text: str, client: str = "") -> bool:
    """Show text to the named client, or to all, and block. Returns whether a client was there."""
    found = commands(tmux, Snapshot.of(tmux), text, client)
    tmux.run(*found, check=False)
    return bool(found)


def readers(snapshot: Snapshot, client: str = "") -> list[Client]:
    """The clients that have a status line: the named one, or all."""
    return [c for c in snapshot.clients if c.tty and not c.control and client in ("", c.name)]


def commands(tmux: Tmux, snapshot: Snapshot, text: str, client: str = "") -> list[Command]:
    """The commands that show `text` to the named client, or to all. No format is expanded."""
    found: list[Command] = []
    for reader in readers(snapshot, client):
        line = _fitted(one_line(text, _MAX_CHARACTERS), reader.width)
        if snapshot.version >= (3, 2):  # drawing turns ## into # once more
            line = line.replace("##", "####")
        message = literal(line)
        seconds = min(max(SECONDS, reader.display_time // 1000), _MAX_SECONDS)
        delay = str(seconds * 1000)
        if snapshot.version >= (3, 6):
            found.append(["display-message", "-C", "-c", reader.name, "-d", delay, "--", message])
            continue
        if snapshot.version >= (3, 3):
            found.append(["display-message", "-c", reader.name, "-d", delay, "--", message])
        elif snapshot.version >= (3, 2):
            found += _without_client_flag(tmux, reader, delay, message)
        else:
            found += _without_delay_flag(reader, delay, message)
        found.append(_keep_drawing(tmux, reader, seconds))
    return found


def _fitted(line: str, width: int) -> str:
    """tmux would cut the end off. A command is no use unless whole, so the words give way."""
    if len(line) <= width:
        return line
    found = re.search(rf"`?{re.escape(command())} [a-z][^`]*`?|(?<=To resume it: ).*", line)
    if not found or found.end() <= width or len(found[0]) > width:
        return line
    room = width - len(found[0]) - 2
    return f"{line[:room].rpartition(' ')[0]}… {found[0]}" if room >= 0 else found[0]


def _without_client_flag(tmux: Tmux, client: Client, delay: str, message: str) -> list[Command]:
    """In 3.2, -c is a usage error. tmux picks the latest client of the caller's pane's session.

    That takes a second call from a shell. The text waits in an option, out of its arguments.
    """
    option = f"@_claude_message_{os.urandom(4).hex()}"
    display = ["display-message", "-d", delay, f"#{{T:{option}}}"]
    argv = tmux.guarded([display, ["set-option", "-gu", option]])
    line = f"TMUX_PANE={quote(client.pane_id)} {' '.join(map(quote, argv))}"
    return [["set-option", "-g", option, message], _shell(line)]


def _without_delay_flag(client: Client, delay: str, message: str) -> list[Command]:
    """3.1 knows only the session's display-time, so we change it and put it back in one call."""
    session = ["-t", client.session_id + ":"]
    display = [
        ["set-option", *session, "display-time", delay],
        ["display-message", "-c", client.name, "--", message],
    ]
    show_and_unset = script(*display, ["set-option", "-u", *session, "display-time"])
    put_back = ["set-option", "-F", *session, "display-time", "#{@_claude_display_time}"]
    show_and_put_back = script(*display, put_back)
    was_inherited = "#{!=:#{display-time},#{@_claude_display_time}}"
    different = str(client.display_time + 1)
    return [
        ["set-option", "-gF", *session, "@_claude_display_time", "#{display-time}"],
        # With -o, this has an effect only if the session has no value of its own.
        ["set-option", "-oq", *session, "display-time", different],
        ["if-shell", "-F", *session, was_inherited, show_and_unset, show_and_put_back],
    ]


def _keep_drawing(tmux: Tmux, client: Client, seconds: int) -> Command:
    """Before 3.6 a message freezes the client's panes, except when it is told to redraw."""
    redraw = " ".join(map(quote, tmux.guarded([["refresh-client", "-t", client.name]])))
    turns = " ".join(map(str, range(seconds * _REDRAWS_PER_SECOND)))
    pause = 1 / _REDRAWS_PER_SECOND
    return _shell(f"for turn in {turns}; do sleep {pause}; {redraw} || break; done")


def _shell(line: str) -> Command:
    return in_background("{ " + escaped(line) + "; }")
