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


def test_it_tells_of_work_where_there_is_room_and_warns_in_any_case(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    work = {"changes": {"files": 3, "added": 40, "removed": 7}, "follow_ups": 2}
    work |= {"overlap_files": ["src/deep/and/deeper/config.py"], "context": {"used": 9, "size": 10}}
    board = {"agents": [row(f"n{n}", "done", "Ok", **work)._asdict() for n in range(4)]}
    roster = Roster("")

    def text(height):
        lines = roster.draw(board, Looks(None), "@0", 30, height)
        return "\n".join("".join(piece.text for piece in line).rstrip() for line in lines)

    assert re.search(r"n0 +90% .*\n +Ok\n +3 files \+40 −7\n +shares config.py", text(40))
    roster.top = 9
    assert re.search(r"n3 +90% .*\n +Ok\n +shares config.py\n ↑ 2", text(12))
