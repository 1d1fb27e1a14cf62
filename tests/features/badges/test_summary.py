"""Agents that wait in other sessions show on the status line."""

from claude_status import protocol
from support.waiting import wait_equal, wait_for

QUIET = "set -g @claude_notify_via off\nset -g status-right 'clock'\n"


def start(sandbox, config=""):
    server = sandbox.tmux(QUIET + config)
    server("new-session", "-d", "-s", "other")
    return server, server.attach()


def wait_right(screen, text):
    """What follows the last tab."""
    wait_equal(lambda: screen.status_line().rpartition("   ")[2].split(), text.split(), screen.text)


def test_only_waits_in_other_sessions_count_and_only_while_they_last(tmux):
    def summary(session):
        return tmux.options.get((tmux.sessions[session].id, "@_claude_elsewhere"), "")

    for number in range(15):
        tmux.session(f"s{number}")
    tmux.agent("busy", session="s0").reach("running")
    agent = tmux.agent("api").reach("question")
    assert [name for name in tmux.sessions if "main" not in summary(name)] == ["main"]
    assert summary("main") == ""
    agent.request(protocol.Park)
    assert not any(map(summary, tmux.sessions))


def test_a_wide_client_gets_names_as_text_and_a_narrow_one_counts(sandbox):
    server, wide = start(sandbox)
    narrow = server.attach(width=60)
    server.agent("here").reach("question")
    server.agent("api", session="other").reach("question")
    for name in ("one", "two"):
        server.agent(name, session="other").reach("done")
    wait_right(wide, "❓other ✅2 clock")
    wait_right(narrow, "❓1 ✅2 clock")
    server("rename-session", "-t", "other", "##(id),%H}")
    server.cli("list")
    wait_right(wide, "❓♯(id),٪H} ✅2 clock")
    server("switch-client", "-c", wide.name, "-t", "$1")
    wait_right(wide, "❓main clock")
    assert server("show", "-gv", "status-right") == "clock"


def test_the_option_and_the_users_own_line_choose_what_is_added(sandbox):
    untouched = sandbox.tmux(load=False)("show", "-g", "status-format")
    server, screen = start(sandbox, "set -g @claude_summary all\nset -g status-interval 1")
    server.agent("here").reach("running")
    server.agent("api", session="other").reach("question")
    wait_right(screen, "❓1 🔄1 clock")
    server("set", "-g", "@claude_summary", "none")
    wait_right(screen, "clock")
    wait_equal(lambda: server("show", "-g", "status-format"), untouched)

    server("set", "-gu", "@claude_summary")
    server("set", "-g", "status-right", '#(touch "$HOME/saved")theme')  # as tmux-continuum does
    wait_right(screen, "❓other theme")
    wait_for((sandbox.home / "saved").exists)

    # Nothing is added to a line that the user arranges.
    server("set", "-g", "status-right", "clock #{E:@claude_summary_fmt}")
    wait_right(screen, "clock ❓1 🔄1")
    server("set", "-g", "@claude_badge_auto_append", "off")
    server("set", "-g", "status-right", "clock")
    wait_right(screen, "clock")
    server("set", "-g", "@mine", "#{E:@claude_elsewhere_fmt}")
    server("set", "-g", "status-right", "#{E:@mine}.")
    server("set", "-gu", "@claude_badge_auto_append")
    server.settle()
    wait_right(screen, "❓other .")


def test_a_starting_tracker_takes_nothing_down_and_counts_no_wait_of_this_session(rig, tmux):
    tmux.session("other")
    tmux.agent("api").reach("question")
    drawn, answer, seen = dict(tmux.options), tmux.answer, []

    def answer_and_look(*call):
        printed = answer(*call)
        seen.append({key: tmux.options.get(key) for key in shown})
        return printed

    shown = [key for key in drawn if key[1] in ("@claude_status", "@_claude_elsewhere")]
    shown.append((tmux.sessions["main"].id, "@_claude_elsewhere"))
    tmux.answer = answer_and_look
    # Finding this agent asks for a second snapshot, while the first is still being taken in.
    rig.agent(tmux.panes[tmux.window("found")].terminal, "codex")
    rig.restart_tracker()
    rig.wait(1)
    assert seen
    assert all(each == {key: drawn.get(key) for key in shown} for each in seen)
