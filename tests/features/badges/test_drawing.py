"""What an attached client sees on its status line. tmux does the drawing, so these need it."""

import shlex

from claude_status.core.states import BADGED
from support.waiting import wait_equal, wait_for

THEME = (
    "set -g window-status-format '#[bg=colour236,fg=colour250] #I #[bg=colour238] #W #[default]'\n"
    "set -g window-status-current-format '#[bg=colour24] #I #[bg=colour31] #W #[bg=colour24]#F'\n"
)
QUIET = "set -g @claude_notify_via off\n"  # an alert would cover the tabs


def foregrounds(screen, word):
    cells = screen.cells()
    at = "".join(cell[0] for cell in cells).find(word)
    return [foreground for _, foreground, _ in cells[at : at + len(word)]]


def test_each_state_is_drawn_on_current_and_other_tabs(sandbox):
    server = sandbox.tmux(QUIET)
    screen, agents = server.attach(), [server.agent("api"), server.agent(beside="home")]
    for state in map(str, BADGED):
        for agent in agents:
            agent.reach(state)
        screen.wait_for_badges(api=state, home=state)


def test_a_badge_follows_its_pane_and_one_set_by_hand_stays(sandbox):
    server = sandbox.tmux(QUIET)
    screen, first = server.attach(), server.agent("api").reach("running")
    server("set", "-w", "-t", "home", "@claude_status", "plan")
    second = server.agent(beside=first.pane).reach("done")
    server("break-pane", "-d", "-s", second.pane, "-n", "review")
    screen.wait_for_badges(home="plan", api="running", review="done")
    server("join-pane", "-d", "-s", second.pane, "-t", "api")
    screen.wait_for_badges(home="plan", api="done")
    server("kill-pane", "-t", second.pane)
    screen.wait_for_badges(home="plan", api="running")


def test_themes_loaded_before_and_after_us_and_a_windows_own_format(sandbox):
    server = sandbox.tmux(QUIET + THEME)
    server.agent("api").reach("done")
    screen, theme = server.attach(), sandbox.folder / "theme.conf"
    screen.wait_for_text("1  api ✅")
    for setter, mark in (("set -g", "="), ("setw -g", "~")):
        theme.write_text(THEME.replace("set -g", setter).replace("#I", f"#I{mark}"))
        server("source-file", theme)
        server.cli("list")  # no hook tells of `setw`, and this brings the next snapshot forward
        screen.wait_for_text(f"1{mark}  api ✅")
        screen.wait_for_badges(api="done")
    server(
        "select-pane", "-t", "api", "-T", "Fix it | api | Ready | 01a2b3ed-5730-7c12-bb45-4a1fb..."
    )
    for number, title in enumerate(("#T", "#{pane_title}")):  # without the id that Codex adds
        server("set", "-g", "window-status-format", f"{number}<{title}>")
        screen.wait_for_text(rf"{number}<Fix it \| api ✅>")
    server("set", "-w", "-t", "api", "window-status-format", "<#W>")
    screen.wait_for_text("<api ✅>")


def test_reloading_changes_nothing_and_the_users_hooks_and_ours_both_stay(sandbox):
    server = sandbox.tmux(
        "set-hook -g session-window-changed 'set -ga @mine a'\n"
        "set-hook -g session-window-changed[700] 'set -ga @mine b'\n"
    )
    agent = server.agent("api").reach("running")

    def wiring():
        server.settle()
        return server("show", "-gw"), server("show-hooks", "-g"), server("list-keys")

    before = wiring()
    for _ in range(2):
        server.load()
    assert wiring() == before
    server("select-window", "-t", "api")
    assert (server.format("#{@mine}"), agent.state) == ("ab", "running")
    for append in ("on", "off"):
        server("set", "-g", "@claude_badge_auto_append", append)
        server.settle()
        server("set-hook", "-g", "session-window-changed", "set -g @mine yes")  # the whole array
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


def test_auto_append_off_gives_the_theme_back_and_a_placed_fragment_is_the_only_one(sandbox):
    def theme():
        return server("show", "-gwv", "window-status-format").replace("\\$", "$")

    server = sandbox.tmux(QUIET + "set -g window-status-format '#I \"$x\" #W;'")
    server.agent("api").reach("done")
    screen = server.attach()
    server("set", "-g", "@claude_badge_auto_append", "off")
    wait_equal(theme, '#I "$x" #W;')
    for append in ("off", "on"):
        server("set", "-g", "window-status-format", "#{E:@claude_badge_fmt} #W " + append)
        server("set", "-g", "@claude_badge_auto_append", append)
        server.settle()
        screen.wait_for_text(f"✅ api {append}")
        assert screen.status_line().count("✅") == 1


def test_glyphs_change_live_and_tmuxs_options_win_over_the_config_file(sandbox, configure):
    configure("@claude_badge_icons ascii\n@claude_badge_running 'busy'\n")
    theme = "set -g window-status-format '#[fg=colour250]#W#[bg=colour238]end'\n"
    server = sandbox.tmux(QUIET + theme + "set -g @claude_badge_running yes")
    server.agent("api").reach("done")
    server.agent("web").reach("running")
    screen = server.attach()
    screen.wait_for_text(r"api \+.*web yes")
    for icons, glyph in (("symbols", "✓"), ("nerd", "\uf00c")):
        server("set", "-g", "@claude_badge_icons", icons)
        screen.wait_for_text(f"api {glyph}")

    for style in ("badge", "both"):  # a glyph with commas keeps its style to itself
        server("set", "-g", "@claude_badge_style", style)
        server("set", "-g", "@claude_badge_done", f"#[fg=colour46,bold]{style},b")
        screen.wait_for_text(f"api {style},bend")
        wait_equal(lambda: foregrounds(screen, "bend"), ["8;5;46", *["8;5;250"] * 3])

    server("set", "-g", "@claude_badge_running", "")
    if server.version < (3, 2):
        server.load()
    screen.wait_for_text("webend")


def test_the_fragments_for_a_summary_a_pane_border_and_the_tree(sandbox):
    server = sandbox.tmux(QUIET + "set -g status-right '[#{E:@claude_summary_fmt}]'")
    screen = server.attach()
    server("new-session", "-d", "-s", "other")
    server("new-session", "-d", "-s", "twin", "-t", "other")
    screen.wait_for_text(r"\[\]$")
    agents = [server.agent(beside="%0").reach("question"), server.agent("api").reach("running")]
    agents.append(server.agent("far", session="other").reach("running"))
    screen.wait_for_text(r"\[❓1 🔄2 \]$")
    server("set", "-g", "pane-border-status", "top")
    server("set", "-g", "pane-border-format", "<#P#{E:@claude_pane_badge_fmt}>")
    screen.wait_for_text("(?s)<0>.*<1 ❓>")
    server("choose-tree", "-Zw", "-t", "%0", "-F", "<#{window_name}#{E:@claude_tree_fmt}>")
    screen.wait_for_text("(?s)<home ❓ 🔄>.*<home ❓>.*<api 🔄>")
    for agent in agents:
        agent.hook("SessionEnd", reason="prompt_input_exit")
    screen.wait_for_text(r"\[\]$")
