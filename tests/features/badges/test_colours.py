"""The colours that an attached client receives."""

import json
import signal
import time

import pytest

from claude_status.core import colours
from support.waiting import wait_equal, wait_for

THEME = (
    "set -g @claude_notify_via off\n"  # an alert would cover the tabs
    "set -g window-status-format '#[bg=colour236] #I #[bg=colour238,fg=colour250] #W "
    "#[fg=colour1]x#[default]y'\n"
)
YELLOW, GREEN, THEMED = "8;2;255;215;0", "8;2;95;215;95", "8;5;238"


def test_each_style_wins_inside_a_theme_and_idle_restores_it_exactly(sandbox):
    server = sandbox.tmux(THEME)
    agent, screen = server.agent("api"), server.attach()
    screen.wait_for_text("api xy")
    themed = screen.cells()
    for style, badges in (("color", {}), ("both", {"api": "question"})):
        server("set", "-g", "@claude_badge_style", style)
        agent.reach("question")
        wait_equal(lambda: screen.background_of("api"), YELLOW)
        screen.wait_for_badges(**badges)
        assert screen.background_of(" 1 ") == "8;5;236"
        assert screen.cells()[-2:] == themed[-2:]
        agent.hook("SessionEnd", reason="prompt_input_exit")
        wait_equal(screen.cells, themed)

    server("set", "-g", "@claude_badge_style", "text")
    agent.reach("question")
    wait_for(lambda: ("p", YELLOW, THEMED) in screen.cells(), screen.cells)
    assert [(text, back) for text, _, back in screen.cells()] == [(t, b) for t, _, b in themed]
    agent.hook("SessionEnd", reason="prompt_input_exit")
    wait_equal(screen.cells, themed)

    agent.reach("done")
    server("set", "-g", "@claude_badge_style", "colour")
    wait_equal(lambda: screen.background_of("api"), GREEN)
    server("set", "-g", "@claude_colour_done", "colour33")
    wait_equal(lambda: screen.background_of("api"), "8;5;33")


def test_a_waiting_tab_fades_and_keeps_its_state(sandbox):
    server = sandbox.tmux(THEME + "set -g @claude_badge_style both")
    screen = server.attach()
    server.agent("api").reach("question")

    def let_it_have_waited(hours):
        sandbox.kill_tracker(signal.SIGTERM)
        saved = json.loads((sandbox.state / "state.json").read_text())
        saved["agents"][0]["since"] = time.time() - hours * 3600
        (sandbox.state / "state.json").write_text(json.dumps(saved))
        server.settle()

    let_it_have_waited(6.1)
    half_way_to_grey = "8;2;192;172;64"
    wait_equal(lambda: screen.background_of("api"), half_way_to_grey)
    let_it_have_waited(12.1)
    wait_equal(lambda: screen.background_of("api"), THEMED)
    screen.wait_for_badges(api="question")
    server("set", "-g", "@claude_fade_hours", "0")
    wait_for(lambda: screen.background_of("api") == YELLOW)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("#ff8000", (255, 128, 0)),
        ("colour33", (0, 135, 255)),
        ("color244", (128, 128, 128)),
        ("brightred", (255, 0, 0)),
        *((bad, None) for bad in ("", "#ff80", "colour256", "red]#(x)", "12")),
    ],
)
def test_colour_names(name, value):
    assert colours.rgb(name) == value
