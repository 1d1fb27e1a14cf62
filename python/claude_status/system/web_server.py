"""The web view's process, as others see it: how to start it, and where it serves.

The process holds the lock on its record while it runs, so each tracker has at most one web view.
"""

from __future__ import annotations

import json
import os
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from claude_status.core.digests import one_way
from claude_status.core.errors import UserError
from claude_status.system import paths, stored
from claude_status.system.files import write_private
from claude_status.system.locks import is_locked, locked

LOOPBACK = "127.0.0.1"
WATCH_SECONDS = 7.0
_READ_ONLY, _WATCHED = "web.read-only", "web-watched.json"
_FORMAT = stored.Format()


class Site(NamedTuple):
    port: int
    url: str = ""  # at which a phone reaches it, through a proxy or a tunnel
    read_only: bool = False  # by its flag; see also `is_read_only`
    listen: str = LOOPBACK

    @property
    def own_url(self) -> str:
        host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(self.listen, self.listen)
        return f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"


class Running(NamedTuple):
    site: Site
    pid: int
    is_kept: bool  # by the tracker, for @claude_web


class Watched(NamedTuple):
    """What views/web/watches.py has noted. Both have a time for each page id."""

    until: dict[str, float]
    seen: dict[str, float]

    def is_open(self, row_id: str, now: float) -> bool:
        """The upper bound is for a clock that has been set back."""
        return bool(self.until) and 0 < self.until.get(page_id(row_id), 0) - now <= WATCH_SECONDS

    def was_seen(self, row_id: str, since: float) -> bool:
        return bool(self.seen) and self.seen.get(page_id(row_id), 0) >= since


def watched() -> Watched:
    with suppress(OSError, stored.Unreadable, TypeError):
        return Watched(**stored.known_members(Watched, _FORMAT.read(paths.state(_WATCHED))))
    return Watched({}, {})


def note_watched(now: Watched) -> None:
    write_private(paths.state(_WATCHED), json.dumps({"version": _FORMAT.version, **now._asdict()}))


def is_read_only() -> bool:
    """By @claude_web. The view asks each time, so the option takes effect while it runs."""
    return os.path.exists(paths.state(_READ_ONLY))


def set_read_only(wanted: bool) -> None:
    if wanted:
        os.close(os.open(paths.state(_READ_ONLY), os.O_RDONLY | os.O_CREAT, 0o600))
    else:
        with suppress(FileNotFoundError):
            os.unlink(paths.state(_READ_ONLY))


def running() -> Running | None:
    with suppress(OSError, stored.Unreadable):  # the record is empty until it listens
        if is_locked(paths.state("web.json")):
            record = _FORMAT.read(paths.state("web.json"))
            site = Site(**stored.known_members(Site, record))
            site = site._replace(read_only=site.read_only or is_read_only())
            return Running(site, record["pid"], record["kept"])
    return None


def page_id(row_id: str) -> str:
    """The page's name for a row. It needs no quoting, which some push services would do twice."""
    return one_way(row_id)[:12]


def link(configured_url: str, row_id: str = "") -> str:
    """The page's address, if known. With no token in it, only a signed-in browser gets in."""
    url, now = configured_url.strip().rstrip("/"), running()
    if now:
        url = now.site.url or now.site.own_url
    place = f"#agent={page_id(row_id)}" if row_id else ""
    return url and f"{url}/{place}"


@contextmanager
def claim(is_kept: bool) -> Iterator[Callable[[Site], object]]:
    """Become the only web view. Call the yielded function once the site listens."""

    def refuse() -> None:
        raise UserError("another web view is starting; run this again")

    def publish(site: Site) -> None:
        record = {"version": _FORMAT.version, "pid": os.getpid(), "kept": is_kept}
        os.write(descriptor, json.dumps({**record, **site._asdict()}).encode())

    with locked(paths.state("web.json"), on_wait=refuse) as descriptor:
        os.ftruncate(descriptor, 0)
        yield publish


def start(flags: Sequence[str], env: Mapping[str, str] | None = None) -> subprocess.Popen[bytes]:
    """Start the web view in the background. Its stdin is our pipe, and its link is not printed."""
    with open(paths.state("web.log"), "w") as errors:
        return subprocess.Popen(
            [*paths.PYTHON, paths.MAIN, "web", *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            env=env,
            start_new_session=True,
        )


def last_error() -> str:
    """Why the latest web view ended. Empty if it gave no cause."""
    with suppress(OSError), open(paths.state("web.log"), errors="replace") as errors:
        return errors.read().strip().rpartition("\n")[2].removeprefix("claude-status: ")
    return ""
