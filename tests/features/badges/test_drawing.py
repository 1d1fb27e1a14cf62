"""What an attached client sees on its status line."""

import shlex

import pytest

from claude_status.core.states import BADGED
from support.waiting import wait_equal, wait_for

THEME = (
    "set -g window-status-format '#[bg=colour236,fg=colour250] #I #[bg=colour238] #W #[default]'\n"
    "set -g window-status-current-format '#[bg=colour24] #I #[bg=colour31] #W #[bg=colour24]#F'\n"
)


@pytest.mark.parametrize("state", map(str, BADGED))
def test_each_state_is_drawn_on_current_and_other_tabs(server, screen, state):
    server.agent("api").reach(state)
    server.agent(beside="home").reach(state)
    screen.wait_for_badges(api=state, home=state)


def test_a_window_shows_its_highest_ranked_pane(server, screen):
    first = server.agent("api").reach("running")
    second = server.agent(beside=first.pane).reach("question")
    screen.wait_for_badges(api="question")
    server("kill-pane", "-t", second.pane)
    screen.wait_for_badges(api="running")


@pytest.mark.parametrize("state", ["question", "done"])
def test_a_badge_follows_its_pane_to_another_window(server, screen, state):
    agent = server.agent(beside=server.window("api")).reach(state)
    server("break-pane", "-d", "-s", agent.pane, "-n", "review")
    screen.wait_for_badges(review=state)
    server("join-pane", "-d", "-s", agent.pane, "-t", "api")
    screen.wait_for_badges(api=state)


def test_a_theme_loaded_before_us(sandbox):
    server = sandbox.tmux(THEME)
    server.agent("api").reach("done")
    server.attach().wait_for_text("1  api ✅")


@pytest.mark.parametrize("setter", ["set -g", "setw -g"])
def test_a_theme_loaded_after_us(sandbox, server, screen, setter):
    server.agent("api").reach("done")
    theme = sandbox.folder / "theme.conf"
    theme.write_text(THEME.replace("set -g", setter))
    server("source-file", theme)
    screen.wait_for_text("1  api ✅")
    screen.wait_for_badges(api="done")


def test_a_window_with_a_format_of_its_own(server, screen):
    server.agent("api").reach("done")
    server("set", "-w", "-t", "api", "window-status-format", "<#W>")
    screen.wait_for_text("<api ✅>")


@pytest.mark.parametrize("title", ["#T", "#{pane_title}"])
def test_the_id_in_codexs_title_stays_off_the_tab(server, screen, title):
    server.agent("api").reach("done")
    shown = "Fix it | api | Ready | 01a2b3ed-5730-7c12-bb45-4a1fb..."
    server("select-pane", "-t", "api", "-T", shown)
    server("set", "-g", "window-status-format", f"<{title}>")
    screen.wait_for_text(r"<Fix it \| api ✅>")


def test_reloading_changes_nothing_and_keeps_the_users_hooks(sandbox):
    server = sandbox.tmux(
        "set-hook -g session-window-changed 'set -ga @mine a'\n"
        "set-hook -g session-window-changed[700] 'set -ga @mine b'\n"
    )
    server.agent("api").reach("running")

    def wiring():
        server.settle()
        return server("show", "-gw"), server("show-hooks", "-g"), server("list-keys")

    before = wiring()
    for _ in range(3):
        server.load()
    assert wiring() == before
    server("select-window", "-t", "api")
    assert server.format("#{@mine}") == "ab"
    server.attach().wait_for_badges(api="running")


@pytest.mark.parametrize("append", ["on", "off"])
def test_our_hook_returns_after_the_user_replaces_the_whole_array(sandbox, append):
    server = sandbox.tmux(f"set -g @claude_badge_auto_append {append}")
    server.settle()
    server("set-hook", "-g", "session-window-changed", "set -g @mine yes")
    wait_for(lambda: "session-window-changed[700]" in server("show-hooks", "-g"))
    assert "@mine yes" in server("show-hooks", "-g")


def test_the_claude_plugin_alone_sets_tmux_up_and_both_give_one_badge(sandbox):
    server = sandbox.tmux(load=False)
    screen = server.attach()
    server.agent("api").reach("done")
    screen.wait_for_badges(api="done")
    server("run-shell", shlex.quote(str(sandbox.copy_plugin("tpm clone") / "claude-status.tmux")))
    server.settle()
    screen.wait_for_badges(api="done")


@pytest.mark.parametrize("auto_append", ["on", "off"])
def test_a_fragment_placed_by_hand_is_the_only_one(sandbox, auto_append):
    placed = "#{E:@claude_badge_fmt} #W"
    server = sandbox.tmux(
        f"set -g @claude_badge_auto_append {auto_append}\nset -g window-status-format '{placed}'\n"
    )
    server.agent("api").reach("done")
    screen = server.attach()
    screen.wait_for_text("✅ api")
    assert screen.status_line().count("✅") == 1


def test_turning_auto_append_off_gives_the_theme_back(sandbox):
    server = sandbox.tmux("set -g window-status-format '#I \"$x\" #W;'")
    server.settle()
    server("set", "-g", "@claude_badge_auto_append", "off")
    wait_equal(
        lambda: server("show", "-gwv", "window-status-format").replace("\\$", "$"), '#I "$x" #W;'
    )


@pytest.mark.parametrize(("icons", "glyph"), [("ascii", "+"), ("symbols", "✓"), ("nerd", "\uf00c")])
def test_icon_sets_change_live(server, screen, icons, glyph):
    server.agent("api").reach("done")
    server("set", "-g", "@claude_badge_icons", icons)
    wait_for(lambda: f"api {glyph}" in screen.status_line(), screen.status_line)


@pytest.mark.parametrize("style", ["badge", "both"])
def test_a_styled_glyph_with_commas_keeps_its_style_to_itself(sandbox, style):
    server = sandbox.tmux(
        "set -g window-status-format '#[fg=colour250]#W#[bg=colour238]end'\n"
        f"set -g @claude_badge_done '#[fg=colour46,bold]a,b'\nset -g @claude_badge_style {style}\n"
    )
    server.agent("api").reach("done")
    screen = server.attach()
    screen.wait_for_text("api a,bend")
    cells = screen.cells()
    at = "".join(cell[0] for cell in cells).index("bend")
    assert [cell[1] for cell in cells[at : at + 4]] == ["8;5;46", *["8;5;250"] * 3]


def test_an_empty_glyph_hides_its_state(server, screen):
    server.agent("api").reach("running")
    screen.wait_for_badges(api="running")
    server("set", "-g", "@claude_badge_running", "")
    if server.version < (3, 2):
        server.load()
    screen.wait_for_badges()


def test_a_value_set_by_hand_draws_and_stays(server, screen):
    server.window("api")
    server("set", "-w", "-t", "api", "@claude_status", "plan")
    server.agent("web").reach("running")
    server.settle()
    screen.wait_for_badges(api="plan", web="running")


def test_the_config_file_applies_and_tmux_wins_over_it(sandbox):
    config = sandbox.home / ".config/claude-status/config"
    config.parent.mkdir(parents=True)
    config.write_text("@claude_badge_icons ascii\n@claude_badge_done 'ok'\n")
    server = sandbox.tmux("set -g @claude_badge_done yes")
    server.agent("api").reach("done")
    server.agent("web").reach("running")
    server.attach().wait_for_text("api yes.*web >")


def test_the_summary_counts_agents_across_sessions(server, screen):
    server("set", "-g", "status-right", "[#{E:@claude_summary_fmt}]")
    server("new-session", "-d", "-s", "other")
    server("new-session", "-d", "-s", "twin", "-t", "other")
    screen.wait_for_text(r"\[\]$")
    agents = [server.agent("a").reach("question"), server.agent("b", session="other").reach("done")]
    agents.append(server.agent("c", session="other").reach("done"))
    screen.wait_for_text(r"\[❓1 ✅2 \]$")
    for agent in agents:
        agent.hook("SessionEnd", reason="prompt_input_exit")
    screen.wait_for_text(r"\[\]$")


def test_the_pane_border_and_tree_fragments(server, screen):
    server.agent(beside="home").reach("question")
    server.agent("api").reach("running")
    server("set", "-g", "pane-border-status", "top")
    server("set", "-g", "pane-border-format", "<#P#{E:@claude_pane_badge_fmt}>")
    screen.wait_for_text("(?s)<0>.*<1 ❓>")
    server("choose-tree", "-Zw", "-F", "<#{window_name}#{E:@claude_tree_fmt}>")
    screen.wait_for_text("(?s)<home ❓ 🔄>.*<home ❓>.*<api 🔄>")
