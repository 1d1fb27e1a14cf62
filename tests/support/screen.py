"""A real client, attached in the pane of a pytest-tmux session, which plays the terminal."""

import re
import shlex
from functools import cached_property

from pytest_tmux.client import TmuxClient

from support import sealed_libtmux
from support.waiting import DEADLINE, POLL, wait_equal, wait_for

GLYPHS = {
    "❓": "question",
    "⚠": "error",
    "📝": "plan",
    "✅": "done",
    "🔄": "running",
    "📦": "compacting",
    "⏳": "shells",
    "🌀": "loop",
}


class Shows:
    """Equal to any text that passes a check. pytest-tmux reads the screen until `==` holds."""

    def __init__(self, check):
        self.check = check

    def __eq__(self, text):
        return bool(self.check(text))


def _badges_in(status_line):
    found = re.findall(f"(\\w*)\\W*?([{''.join(GLYPHS)}])", status_line)
    return sorted((name, GLYPHS[glyph]) for name, glyph in found)


class _Terminal(TmuxClient):
    @cached_property
    def pane(self):
        """pytest-tmux asks for `attached_pane`, which libtmux has removed."""
        return self.session.active_pane


class Screen:
    def __init__(self, server, session, width=120, height=30):
        self.server = server
        socket = server.socket.with_suffix(f".terminal{len(server.screens)}")
        config = socket.with_suffix(".terminal.conf")
        config.write_text("set -g status off\nset -s escape-time 0\nset -g remain-on-exit on\n")
        attach = shlex.join(["tmux", "-u2", "-S", str(server.socket), "attach", "-t", session])
        server("set", "-ga", "terminal-overrides", ",xterm-256color:Tc")
        # A test types so fast that tmux could take its keys for a paste, and skip the bindings.
        server("set", "-g", "assume-paste-time", "0")
        test = server.sandbox.test
        self.terminal = _Terminal(
            test,
            test.config,
            server=sealed_libtmux.server(server.sandbox, socket, config),
            session_cfg_fixture={
                "session_name": None,
                "window_command": f"exec env -u TMUX TERM=xterm-256color {attach}",
                "x": width,
                "y": height,
            },
            assertion_cfg_fixture={"timeout": DEADLINE, "delay": POLL},
        )
        self.name = self.terminal.pane.pane_tty
        # tmux 3.2 makes a session's first window 80 by 24, whatever size the session was given.
        self.terminal.pane.cmd("resize-window", "-x", str(width), "-y", str(height))
        sizes = ("list-clients", "-F", "#{client_name}:#{client_width}x#{client_height}")
        wait_for(lambda: f"{self.name}:{width}x{height}" in server(*sizes).split())

    def lines(self, escapes=False):
        if escapes:
            return self.terminal.pane.cmd("capture-pane", "-pe").stdout
        return self.terminal.pane.capture_pane()

    def text(self):
        return str(self.terminal.screen())

    def status_line(self):
        return str(self.terminal.row(-1))

    def wait_for_text(self, pattern):
        """Returns the match."""
        search, screen = re.compile(pattern).search, self.terminal.screen()
        assert screen == Shows(search), f"no {pattern!r} in\n{screen}"
        return search(screen.value)

    def badges(self):
        """Each badge on the status line, under the word before it."""
        return _badges_in(self.status_line())

    def wait_for_badges(self, **badges):
        """The status line shows exactly these."""
        expected, status_line = sorted(badges.items()), self.terminal.row(-1)
        shows_them = Shows(lambda line: _badges_in(line) == expected)
        assert status_line == shows_them, f"not {badges}:\n{status_line}"

    def cells(self):
        """The status line as (character, foreground, background), in SGR's own words."""
        cells, colours = [], {"3": "", "4": ""}
        pieces = re.findall(r"\x1b\[([\d;:]*)m|([^\n])|(\n)", "\n".join(self.lines(escapes=True)))
        for codes, character, newline in pieces:
            if newline:
                cells = []
            elif character:
                cells.append((character, colours["3"], colours["4"]))
            for code in re.findall(r"[34]8;5;\d+|[34]8;2;\d+;\d+;\d+|\d+", codes):
                if code == "0":
                    colours = {"3": "", "4": ""}
                elif len(code) > 1 and code[0] in colours:
                    colours[code[0]] = "" if code[1] == "9" else code[1:]
        return cells

    def background_of(self, word):
        cells = self.cells()
        at = "".join(cell[0] for cell in cells).find(word)
        return cells[at][2] if at >= 0 else None

    def keys(self, *keys):
        self.terminal.pane.cmd("send-keys", *keys)

    def type(self, text):
        self.terminal.send_keys(text, enter=False, literal=True)

    def press(self, key):
        """The prefix, then a key."""
        self.keys("C-b", key)

    def click(self, column, row):
        """Both count from 1."""
        self.type(f"\x1b[<0;{column};{row}M\x1b[<0;{column};{row}m")

    def format(self, template):
        rows = self.server("list-clients", "-F", f"#{{client_name}} {template}").splitlines()
        return next(row.partition(" ")[2] for row in rows if row.startswith(f"{self.name} "))

    @property
    def pane(self):
        return self.format("#{pane_id}")

    def wait_for_pane(self, pane):
        wait_equal(lambda: self.pane, pane, self.text)

    def close(self):
        self.terminal.server.cmd("kill-server")
