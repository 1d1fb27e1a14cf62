"""Agents that wait in other sessions show on the status line."""

import pytest

from support.waiting import wait_equal, wait_for

QUIET = "set -g @claude_notify_via off\nset -g status-right 'clock'\n"


def start(sandbox, config=""):
    server = sandbox.tmux(QUIET + config)
    server("new-session", "-d", "-s", "other")
    return server, server.attach()


def wait_right(screen, text):
    """What follows the last tab."""
    wait_equal(lambda: screen.status_line().rpartition("   ")[2].split(), text.split(), screen.text)


def test_only_waits_in_other_sessions_show_and_only_while_they_last(sandbox):
    server, screen = start(sandbox)
    server.agent("here").reach("question")
    server.agent("busy", session="other").reach("running")
    screen.wait_for_badges(here="question")
    agent = server.agent("api", session="other").reach("question")
    wait_right(screen, "❓other clock")
    for name in ("one", "two"):
        server.agent(name, session="other").reach("done")
    wait_right(screen, "❓other ✅2 clock")
    server.cli("park", "--pane", agent.pane)
    wait_right(screen, "✅2 clock")
    server("switch-client", "-c", screen.name, "-t", "other")
    wait_right(screen, "❓main clock")
    assert server("show", "-gv", "status-right") == "clock"


def test_every_session_of_many_has_its_summary_once_the_tracker_has_settled(sandbox):
    server = sandbox.tmux(QUIET)
    for number in range(15):
        server("new-session", "-d", "-s", f"s{number}")
    agent = server.agent("api")
    for state, others in (("question", "❓main "), ("running", "")):
        agent.reach(state)
        server.settle()
        lines = server("list-sessions", "-F", "#{session_name}=#{E:@claude_elsewhere_fmt}.")
        assert set(lines.splitlines()) == {"main=.", *(f"s{n}={others}." for n in range(15))}


def test_a_narrow_client_gets_counts_and_a_wide_one_names(sandbox):
    server, wide = start(sandbox)
    narrow = server.attach(width=60)
    server("new-session", "-d", "-s", "a,b}c")
    server.agent("api", session="a,b}c").reach("question")
    wait_right(wide, "❓a,b}c clock")
    wait_right(narrow, "❓1 clock")


def test_the_option_chooses_all_or_none_and_none_leaves_no_trace(sandbox):
    untouched = sandbox.tmux(load=False)("show", "-g", "status-format")
    server, screen = start(sandbox, "set -g @claude_summary all")
    server.agent("here").reach("running")
    server.agent("api", session="other").reach("question")
    wait_right(screen, "❓1 🔄1 clock")
    server("set", "-g", "@claude_summary", "none")
    wait_right(screen, "clock")
    wait_equal(lambda: server("show", "-g", "status-format"), untouched)


@pytest.mark.parametrize(
    ("config", "shown"),
    [
        ("set -g status-right 'clock #{E:@claude_summary_fmt}'", "clock ❓1"),
        (
            "set -g @mine '#{E:@claude_elsewhere_fmt}'\nset -g status-right '#{E:@mine}.'",
            "❓other .",
        ),
        ("set -g @claude_badge_auto_append off", "clock"),
    ],
)
def test_nothing_is_added_to_a_line_that_the_user_arranges(sandbox, config, shown):
    server, screen = start(sandbox, config)
    server.agent("api", session="other").reach("question")
    server.settle()
    wait_right(screen, shown)


def test_a_job_in_status_right_still_runs_as_tmux_continuums_does(sandbox):
    server, screen = start(sandbox, "set -g status-interval 1")
    server.agent("api", session="other").reach("question")
    server("set", "-g", "status-right", '#(touch "$HOME/saved")theme')
    wait_right(screen, "❓other theme")
    wait_for((sandbox.home / "saved").exists)


def test_a_sessions_name_stays_text(sandbox):
    server, screen = start(sandbox)
    server.agent("api", session="other").reach("question")
    server("rename-session", "-t", "other", "##(id),%H}")
    server.cli("list")
    wait_right(screen, "❓♯(id),٪H} clock")
