"""Messages on the status line, timed so that typing does not wipe them unread."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from claude_status.tmux import messages
from claude_status.tmux.server import Server
from claude_status.tmux.snapshot import Client

_PAUSE = 2  # seconds without a key
_TIMEOUT = 30  # seconds of steady typing, after which we go ahead


def show(server: Server, text: str, client: str = "") -> bool:
    """To the named client, or to all. Returns whether a client was there to read `text`."""
    commands = messages.commands(server.tmux, server.snapshot, text, client)
    server.send(commands)
    return bool(commands)


def after_pause(server: Server, client: str, then: Callable[[Client], object]) -> None:
    """Calls back, on a fresh snapshot, once the client pauses. A detach cancels the call."""
    loop = server.loop
    give_up_at = loop.monotonic() + _TIMEOUT

    def check() -> None:
        if not server.answers or server.gone:
            return
        for reader in messages.readers(server.snapshot, client):
            if loop.time() - reader.activity >= _PAUSE or loop.monotonic() > give_up_at:
                then(reader)
            else:
                loop.later(1, partial(server.refresh, check))

    loop.later(_PAUSE, partial(server.refresh, check))


def show_until_read(server: Server, client: str, news: Callable[[], str]) -> None:
    """Shows `news()` now, and again at the next pause if a key cut the message short."""
    shown_at = int(server.loop.time())  # tmux gives the time of the last key in whole seconds

    def repeat_if_missed(reader: Client) -> None:
        if reader.activity >= shown_at and (text := news()):
            show(server, text, client)

    if text := news():
        show(server, text, client)
    after_pause(server, client, repeat_if_missed)
