"""An exception on one alert's way does not stop the next."""

from unittest.mock import Mock

import pytest

from claude_status.core.board import Row
from claude_status.core.reasons import Reason
from claude_status.core.states import State
from claude_status.features.alerts import delivery
from claude_status.features.alerts.notifier import Notifier
from claude_status.system import log
from claude_status.system.loop import Loop
from claude_status.tmux.options import Settings
from claude_status.tracker.store import Storage


class FastLoop(Loop):
    """It skips to its next timer."""

    now = 0.0

    def time(self):
        return self.now

    monotonic = time

    def wait(self, timeout):
        assert timeout is not None, "nothing more will happen"
        self.now += timeout + 0.001


@pytest.mark.parametrize("faulty", ["question", "routes", "sending"])
def test_the_next_alert_goes_out(monkeypatch, faulty):
    loop, board, sent, logged = FastLoop(), [], [], []
    parts = {
        "question": lambda agent, then: then(False),
        "routes": lambda settings, agent: {delivery.Route("bell"): delivery.Origin()},
        "sending": lambda route, origin, alerts, *_: sent.extend(a.row.id for a in alerts),
    }
    parts = {name: Mock(wraps=part) for name, part in parts.items()}
    monkeypatch.setattr(log, "log", logged.append)
    monkeypatch.setattr(delivery, "own_routes", parts["routes"])
    monkeypatch.setattr(delivery.Courier, "send", parts["sending"])
    tracker = Mock(loop=loop, servers={}, remote={}, settings=Settings({}))
    tracker.agents = {"first": Mock(), "second": Mock()}
    tracker.board = lambda: list(board)
    tracker.storage = lambda name: Storage(None, lambda: None)
    zellij, silence = Mock(check_visible=parts["question"]), Mock(covers=lambda row: False)
    notifier = Notifier(tracker, Mock(), zellij, silence, Mock(is_away=lambda: False), Mock())

    def finish(id):
        board.append(Row(id, "agent", State.DONE, Reason.FINISHED, "", round(loop.now, 3)))
        notifier.on_board(tracker.board())

    parts[faulty].side_effect = RuntimeError
    finish("first")
    while not logged:
        loop.turn()
    parts[faulty].side_effect = None
    finish("second")
    while "second" not in sent:
        loop.turn()
    assert len(logged) == 1
