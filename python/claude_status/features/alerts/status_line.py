"""When to show a message on the status line, given that any key takes it away."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from claude_status.tmux import messages
from claude_status.tmux.server import Server
from claude_status.tmux.snapshot import Client

_PAUSE = 2  # seconds without a key
_TIMEOUT = 30  # seconds of steady typing, after which we go ahead


def after_pause(server: Server, client: str, then: Callable[[Client], object]) -> None:
    """Calls back, on a fresh snapshot, once this client has stopped typing. Not if it leaves."""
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
    """Shows `news()` now. If typing cuts it short, once more at the next pause, unless empty."""
    shown_at = int(server.loop.time())  # tmux gives the time of the last key in whole seconds

    def show() -> None:
        if text := news():
            server.send(messages.commands(server.tmux, server.snapshot, text, client))

    def repeat_if_missed(reader: Client) -> None:
        if reader.activity >= shown_at:
            show()

    show()
    after_pause(server, client, repeat_if_missed)
