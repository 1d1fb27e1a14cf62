"""A real client, attached in a pane of a second tmux, which plays the terminal."""

import re
import shlex

import libtmux

from support.waiting import wait_equal, wait_for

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


class Screen:
    def __init__(self, server, session, width=120, height=30):
        self.server = server
        socket = server.socket.with_suffix(f".terminal{len(server.screens)}")
        config = socket.with_suffix(".terminal.conf")
        config.write_text("set -g status off\nset -s escape-time 0\nset -g remain-on-exit on\n")
        attach = shlex.join(["tmux", "-u2", "-S", str(server.socket), "attach", "-t", session])
        server("set", "-ga", "terminal-overrides", ",xterm-256color:Tc")
        size = ["-x", str(width), "-y", str(height)]
        command = f"exec env -u TMUX TERM=xterm-256color {attach}"
        server.sandbox.run("tmux", "-u", "-S", socket, "-f", config, "new", "-d", *size, command)
        self.terminal = libtmux.Server(socket_path=str(socket))
        self.name = self._cmd("display-message", "-p", "#{pane_tty}")[0]
        wait_for(lambda: self.name in server("list-clients", "-F", "#{client_name}").split())

    def _cmd(self, *arguments):
        return self.terminal.cmd("-u", *arguments).stdout

    def lines(self, escapes=False):
        return self._cmd("capture-pane", "-p", *(["-e"] if escapes else []))

    def text(self):
        return "\n".join(self.lines())

    def status_line(self):
        return (self.lines() or [""])[-1]

    def wait_for_text(self, pattern):
        return wait_for(lambda: re.search(pattern, self.text()), self.text)

    def badges(self):
        """Each badge on the status line, under the word before it."""
        found = re.findall(f"(\\w*)\\W*?([{''.join(GLYPHS)}])", self.status_line())
        return sorted((name, GLYPHS[glyph]) for name, glyph in found)

    def wait_for_badges(self, **badges):
        """The status line shows exactly these."""
        wait_equal(self.badges, sorted(badges.items()), self.status_line)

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
        self._cmd("send-keys", *keys)

    def type(self, text):
        self._cmd("send-keys", "-l", text)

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
        self.terminal.cmd("kill-server")
