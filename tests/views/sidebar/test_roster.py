"""What the sidebar draws of a made-up board."""

import re

from claude_status.views.looks import Looks
from claude_status.views.sidebar.roster import Roster
from support.played_dashboard import row


def test_rows_keep_their_places_under_their_sessions(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    docs = row("docs", "done", session="alpha")
    web = row("web", "question", "make web", window_index=2)
    for state, glyph in (("running", "▸"), ("done", "✓")):
        board = {"agents": [each._asdict() for each in (web, row("api", state), docs)]}
        lines = Roster("").draw(board, Looks(None), "@0", 30, 30)
        text = "\n".join("".join(piece.text for piece in line) for line in lines)
        assert re.search(rf"(?s)alpha.*✓ 1 docs.*main.*{glyph} 1 api.*\? 2 web.*make web", text)
