"""Serve the board as a web page, from which you can answer, and print a link that signs in.

If it runs already, this only prints a new link. Whoever is signed in can run commands as you.
"""

from __future__ import annotations

import argparse
import io
import ipaddress
import os
import re
import signal
import sys
import threading

from claude_status import client, protocol
from claude_status.client.settings import settings_here
from claude_status.core.errors import UserError
from claude_status.system import libraries, web_server
from claude_status.system.invocation import command
from claude_status.system.web_server import LOOPBACK, Site
from claude_status.tmux.options import Settings
from claude_status.views.web import control, tokens

_URL = re.compile(r"(https?)://([a-z0-9._-]+|\[[0-9a-f:]+])(:[0-9]{1,5})?/?")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--port", metavar="N", help="instead of @claude_web_port; 0 takes a free one")
    add("--url", help="where a phone reaches it, instead of @claude_web_url")
    add("--read-only", action="store_true", help="show everything, and change nothing")
    add("--listen", metavar="IP", help=f"instead of {LOOPBACK}; the page is not encrypted")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--background", action="store_true", help="return once it serves")
    add("--stop", action="store_true", help="end the one that runs")
    add("--revoke", action="store_true", help="sign every browser out, and void every link")
    add("--kept", action="store_true", help=argparse.SUPPRESS)  # started by the tracker


def run(args: argparse.Namespace) -> int:
    running = web_server.running()
    if args.revoke:
        tokens.revoke()
        print(f"Every browser is signed out. `{command('web')}` prints a new link.")
    elif args.stop:
        if running and running.is_kept:
            raise UserError("the tracker would start it again; set @claude_web to off")
        control.stop()
    elif running:
        if _with_flags(running.site, args) != running.site:
            fix = "change the @claude_web options" if running.is_kept else "end it with --stop"
            raise UserError(f"it already runs at {running.site.own_url}, in another way; {fix}")
        _show_links(running.site)
    else:
        settings = Settings() if args.kept else settings_here()  # the tracker passes flags
        _start(_with_flags(_configured(settings, args), args), settings, args)
    return 0


def _start(site: Site, settings: Settings, args: argparse.Namespace) -> None:
    if args.kept:
        threading.Thread(target=_leave_with_tracker, daemon=True).start()
    fetch = libraries.provide if args.background else libraries.require
    fetch("aiohttp", "markdown_it", "segno", group="web")
    client.connect().close()  # a tracker that cannot start is better reported here
    if args.background:
        _show_links(control.start(site))
        return
    if not args.kept:
        web_server.set_read_only(settings["@claude_web"] == "read-only")
        client.ask(protocol.ListBoard())  # the tracker sets it again if another server asks for it
    from claude_status.views.web.server import serve

    def listening(site: Site) -> None:
        _show_links(site)
        publish(site)

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # nothing needs saving, so wait for no thread
    with web_server.claim(args.kept) as publish:
        serve(site, listening)


def _leave_with_tracker() -> None:
    os.read(0, 1)
    os._exit(0)


def _configured(settings: Settings, args: argparse.Namespace) -> Site:
    """The options, where no flag replaces them."""
    return Site(
        port=_port(settings["@claude_web_port"]) if args.port is None else 0,
        url=_origin(settings["@claude_web_url"]) if args.url is None else "",
    )


def _with_flags(site: Site, args: argparse.Namespace) -> Site:
    return Site(
        port=_port(args.port or "0") or site.port,
        url=site.url if args.url is None else _origin(args.url),
        read_only=args.read_only or site.read_only,
        listen=_address(args.listen or site.listen),
    )


def _port(text: str) -> int:
    if not re.fullmatch("[0-9]{1,5}", text) or int(text) > 65535:
        raise UserError(f"a port is a whole number up to 65535, not {text!r}")
    return int(text)


def _origin(url: str) -> str:
    """The URL's origin, as a browser would spell it."""
    found = _URL.fullmatch(url.strip().lower())
    if url and not found:
        raise UserError(f"the address must be like https://HOST[:PORT], with no path, not {url!r}")
    if not found:
        return ""
    usual_port = ":443" if found[1] == "https" else ":80"
    return found[0].rstrip("/").removesuffix(usual_port)


def _address(text: str) -> str:
    try:
        return str(ipaddress.ip_address(text))
    except ValueError:
        raise UserError(f"--listen takes an IP address, not {text!r}") from None


def _show_links(site: Site) -> None:
    """Only links go to stdout, for scripts."""
    print(tokens.link(site.own_url), flush=True)
    if site.url:
        link = tokens.link(site.url)
        print(link, flush=True)
        if sys.stdout.isatty():
            libraries.require("segno", group="web")
            _show_qr_code(link)
    minutes = tokens.LINK_MINUTES
    _say(
        f"A link signs in any browser that opens it in the next {minutes} minutes. Keep it secret."
    )
    if not ipaddress.ip_address(site.listen).is_loopback:
        _say(f"It listens on {site.listen}, unencrypted: whoever reads that network can sign in.")


def _show_qr_code(link: str) -> None:
    """White on black whatever the theme, or a camera could see the code inverted."""
    import segno

    drawing = io.StringIO()
    segno.make(link, error="l").terminal(drawing, compact=True)
    for line in drawing.getvalue().splitlines():
        print(f"\033[38;5;231;48;5;16m{line}\033[0m", flush=True)


def _say(text: str) -> None:
    if sys.stderr.isatty():
        print(text, file=sys.stderr, flush=True)
