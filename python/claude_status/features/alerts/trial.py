"""The test alert that `doctor` asks for, sent by the same routes as a real alert."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from claude_status.core.board import Row
from claude_status.core.reasons import Reason
from claude_status.core.states import State
from claude_status.features.alerts.delivery import Courier, Route, Routes
from claude_status.features.alerts.policy import Alert
from claude_status.system.loop import Callback

Report = Callable[[list[dict[str, str]]], object]

_TIMEOUT = 5.0


def send(courier: Courier, routes: Routes, done: Report) -> None:
    """`done` gets each route's `via`, `to` and `problem`. An empty `problem` means success."""
    now = courier.loop.time()
    row = Row("test", "claude-status", State.QUESTION, Reason.TEST, "Alerts reach you", now)
    problems = dict.fromkeys(routes, f"has not finished after {_TIMEOUT:.0f} s")

    def take(route: Route, step_done: Callback) -> None:
        def finished(problem: str) -> None:
            problems[route] = problem
            step_done()

        courier.send(route, routes[route], [Alert("test", row)], done=finished)

    def report() -> None:
        done([{"via": r.via, "to": _target(r), "problem": problems[r]} for r in routes])

    courier.loop.gather([partial(take, route) for route in routes], report, _TIMEOUT)


def _target(route: Route) -> str:
    """Never the user's command, which may hold a token."""
    if route.terminal:
        return route.terminal.path
    return route.name if route.via == "tmux" else ""
