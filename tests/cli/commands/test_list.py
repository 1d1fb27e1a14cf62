"""`list`'s table, in a pipe and on terminals of many widths."""

import json
import sys
import time

import pytest

from claude_status.cli.commands.list import table
from claude_status.core.board import Row
from claude_status.core.reasons import Reason
from claude_status.core.states import State
from claude_status.core.text import cell_width
from claude_status.views.resets import reset_words

RESET = time.time() + 30 * 86400


def row(number, state, detail, title, **members):
    place = {"pane": f"%{number}", "window": "zsh", "session": "work", "window_index": number}
    since, names = time.time() - 400, {"title": title, "project": "billing", "branch": "main"}
    made = Row(str(number), "claude", state, Reason.NONE, detail, since, **place, **names)
    return json.loads(json.dumps(made._replace(**members)._asdict()))


BOARD = {
    "agents": [
        row(1, State.ERROR, "You've hit your limit", "Speed up the import", resets_at=RESET),
        row(
            2,
            State.DONE,
            "1 of 2 tests still fails.",
            "Fix login",
            context={"used": 188_000, "size": 200_000},
            changes={"files": 3, "added": 40, "removed": 7},
            overlaps=["3"],
            overlap_files=["config.py"],
        ),
        row(3, State.RUNNING, "Working", "請求書の画面を直す", follow_ups=2),
        row(4, State.IDLE, "Shall I push?", "Docs", context={"used": 79_000, "size": 100_000}),
        row(5, State.DONE, "Done.", "Release", parked=True, parked_after="2"),
    ]
}
FACTS = (
    reset_words(RESET, time.time()),
    "1 of 2 tests still f",
    "3 files +40 −7",
    "shares config.py with %3",
    "context 94% full",
    "2 queued",
    "79%",
    "Shall I push?",
    "done (parked)",
    "parked until Fix login finishes",
)


def on_terminal(monkeypatch, width, board=BOARD):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", str(width))
    return table(board)


def test_a_pipe_gets_everything_about_an_agent_on_one_line():
    shown = table(BOARD)
    assert [fact for fact in FACTS if fact not in shown] == []
    assert len(shown.splitlines()) == 1 + len(BOARD["agents"])


@pytest.mark.parametrize("width", [40, 45, 60, 72, 80, 100, 120, 200])
def test_a_terminal_gets_every_fact_in_lines_that_fit(monkeypatch, width):
    shown = on_terminal(monkeypatch, width)
    assert [fact for fact in FACTS if fact not in shown] == []
    assert max(map(cell_width, shown.splitlines())) <= width


def test_context_under_80_percent_gets_no_line_of_its_own(monkeypatch):
    shown = on_terminal(monkeypatch, 80, {"agents": BOARD["agents"][3:4]})
    assert len(shown.splitlines()) == 2


def test_a_files_name_stays_text_and_is_cut_to_fit(monkeypatch):
    agent = row(1, State.DONE, "Done.", "Docs", overlap_files=["a\x1b[2J\n" + "界" * 90])
    last = on_terminal(monkeypatch, 45, {"agents": [agent]}).splitlines()[-1]
    assert last == "  shares a [2J " + "界" * 14 + "…"
