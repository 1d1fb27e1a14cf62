"""The sidebar, in a real client."""

import re

import pytest

from support.waiting import wait_equal, wait_for


def sidebar_windows(server):
    return sorted({*server("list-panes", "-aF", "#{?@_claude_sidebar,#{window_name},}").split()})


def toggle(server, screen):
    server.cli("sidebar", "--client", screen.name)


def test_follows_and_gives_layouts_back(server, screen):
    agent = server.agent("api").reach("question")
    server("split-window", "-dh", "-l", "17", "-t", agent.pane)
    server.split(server.split("home"))
    layouts = server("list-windows", "-F", "#{window_layout}")
    toggle(server, screen)
    screen.wait_for_text("rm -rf build")
    screen.press("1")
    wait_equal(lambda: sidebar_windows(server), ["api"])
    assert screen.pane == agent.pane
    toggle(server, screen)
    assert server("list-windows", "-F", "#{window_layout}") == layouts
    options = server("show-options", "-gH", ";", "show-options", "-gwH")
    assert "sidebar" not in re.sub("@claude_sidebar_(key|width)|sidebar --omit-from", "", options)


@pytest.mark.parametrize("splits", [[], ["-dh"], ["-dv"], ["-dh", "-dv"]])
def test_windows_with_floating_panes_get_their_layouts_back(server, splits):
    if "new-pane" not in server("list-commands"):
        pytest.skip("this tmux has no floating panes")
    screen = server.attach()
    for pane in (screen.pane, server.window("other")):
        for flags in splits:
            server("split-window", flags, "-l", "9", "-t", pane)
        server("new-pane", "-t", pane)
    screen.press("1")
    wait_equal(lambda: screen.format("#W"), "other")  # which gives it the client's size
    screen.press("0")
    wait_equal(lambda: screen.format("#W"), "home")
    places = ("list-panes", "-aF", "#D #{pane_left} #{pane_top} #{pane_width} #{pane_height}")
    before, floating = server(*places), screen.pane
    toggle(server, screen)
    screen.wait_for_text("No agents")
    assert screen.pane == floating
    screen.press("1")
    wait_equal(lambda: sidebar_windows(server), ["other"])
    toggle(server, screen)
    assert server(*places) == before


def test_a_click_jumps_and_focus_never_stays(server, screen):
    server("set", "-g", "mouse", "on")
    agent, home = server.agent("api").reach("question"), screen.pane
    toggle(server, screen)
    screen.wait_for_text("1 api")
    server("select-pane", "-t", "home.1")
    screen.wait_for_pane(home)
    assert server.format("#{pane_title}", "home.1") == "claude-status sidebar"
    screen.click(100, 4)
    screen.wait_for_pane(agent.pane)


def test_focus_that_comes_while_it_starts_passes_on_and_its_width_follows_the_option(
    server, screen
):
    home = screen.pane
    server("set", "-g", "@claude_sidebar_width", "24")
    server("set-hook", "-ga", "after-split-window", "select-pane -t home.1")
    toggle(server, screen)
    screen.wait_for_text("No agents")
    assert (screen.pane, server.format("#{pane_width}", "home.1")) == (home, "24")
    server("set", "-g", "@claude_sidebar_width", "41")
    wait_equal(lambda: server.format("#{pane_width}", "home.1"), "41")


def test_waits_for_a_zoom_to_end_and_keeps_no_window_alive(server, screen):
    pane = server.split(server.window("other"))
    server("resize-pane", "-Z", "-t", pane)
    toggle(server, screen)
    screen.wait_for_text("No agents")
    screen.press("1")
    screen.wait_for_pane(pane)
    assert screen.format("#{window_zoomed_flag}") == "1"
    screen.press("z")
    wait_equal(lambda: sidebar_windows(server), ["other"])
    server("kill-pane", "-t", "other.0", ";", "kill-pane", "-t", pane)
    wait_equal(lambda: server("list-windows", "-F", "#W"), "home")
    assert sidebar_windows(server) == ["home"]


def test_it_counts_the_waits_that_do_not_fit(server):
    server("set", "-g", "mouse", "on")
    screen = server.attach(height=10)
    agents = [server.agent(name).prompt() for name in "abcd"]
    toggle(server, screen)
    screen.wait_for_text("↓ 2 more")
    agents[-1].ask()
    screen.wait_for_text("↓ 2 · 1 waiting")
    screen.type("\x1b[<65;100;5M" * 4)
    screen.wait_for_text(r"(?s)rm -rf build.*↑ 2 more")


def shape(layout):
    """Without its checksum and its panes' ids."""
    return re.sub(r"(x\d+,\d+,\d+),\d+(?![\dx])", r"\1", layout[5:])


def outcome(server, window="home"):
    """A window's layout without any sidebar, and each pane's name and focus."""
    each = "#{?@_claude_sidebar,,#{@name}:#{?pane_active,active,#{?pane_last,last,}}}"
    layouts, _, listed = server(
        *("display-message", "-pt", window, "#{window_layout} #{P:#{@_claude_sidebar}}", ";"),
        *("list-panes", "-t", window, "-F", each),
    ).partition("\n")
    (now, *recorded), panes = layouts.split(), listed.split()
    layout = now if recorded[1:] != [now] else recorded[0]
    if len(panes) == 2:  # the other is the last pane, whether tmux has noted that or not
        panes = [pane.removesuffix("last") for pane in panes]
    return shape(layout), panes


KEYS = [
    "% x % x ; o",
    '% % " % "',
    '" o ; ; o o ; o',
    "Right ; Left Left ;",
    '" Space Space Space M-5 ;',
    '" z ; z z',
]
SWAPS = '" } { { C-o M-o'  # before 3.3, tmux runs no hook for swap-pane


def test_keys_do_what_they_do_without_it(sandbox, server):
    """A second server, which has no sidebar, gets the same keys. Each series has a new window."""
    servers = ours, plain = server, sandbox.tmux(load=False)
    screens = [server.attach(width=160, height=40) for server in servers]
    for server in servers:
        server("bind", "x", "kill-pane", ";", "set", "-g", "repeat-time", "0")
        server("set-hook", "-ga", "after-split-window", "set -pF @name '#{@next}'")

    def open_window(name):
        for server in servers:
            server("set", "-g", "@next", "right", ";", "neww", "-n", name, ";", "splitw", "-h")

    def press(key, name, window):
        def seen():
            return outcome(plain, window), plain.format("#{window_zoomed_flag}")

        before = seen()
        for server, screen in zip(servers, screens):
            server("set", "-g", "@next", name)
            screen.press(key.replace(";", "\\;"))
        wait_for(lambda: seen() != before)
        wait_equal(lambda: outcome(ours, window), outcome(plain, window), lambda: f"{name}, {key}")

    series = KEYS + [SWAPS] * (ours.version >= (3, 3))
    windows = [f"series{index}" for index in range(len(series))]
    for window, keys in zip(windows, series):
        open_window(window)
        if window == windows[0]:
            toggle(ours, screens[0])
        wait_equal(lambda: sidebar_windows(ours), [window])
        screens[0].wait_for_text("No agents")
        for number, key in enumerate(keys.split()):
            press(key, f"{window}-{number}", window)
    toggle(ours, screens[0])
    for window in windows:
        assert outcome(ours, window) == outcome(plain, window), window


def widths(server):
    return server("list-panes", "-t", "home", "-F", "#{pane_width}").split()


def test_a_resized_pane_keeps_its_share(server, screen):
    server("split-window", "-h")
    toggle(server, screen)
    screen.wait_for_text("No agents")
    server("resize-pane", "-t", "home.0", "-x", "29")  # a third of the 89 columns that are left
    toggle(server, screen)
    assert widths(server) == ["39", "80"]


def test_killing_its_pane_leaves_no_mark(server, screen):
    server("split-window", "-h", "-l", "20")
    toggle(server, screen)
    screen.wait_for_text("No agents")
    server("kill-pane", "-t", "home.2")
    wait_equal(lambda: widths(server), ["99", "20"])


def test_a_click_on_it_keeps_the_last_pane(server, screen):
    server("set", "-g", "mouse", "on")
    server("split-window", "-h", ";", "split-window", "-v")
    server.agent("api").reach("question")
    before = outcome(server)
    toggle(server, screen)
    screen.wait_for_text("1 api")
    screen.click(100, 4)
    wait_equal(lambda: sidebar_windows(server), ["api"])
    assert outcome(server) == before


def test_a_tmux_resurrect_save_does_not_have_it(sandbox, server, screen):
    """The lines and the call of the hook are tmux-resurrect's, with fewer fields."""
    hook, theirs, file = "@resurrect-hook-post-save-layout", "cat >~/copy", sandbox.home / "a save"

    def save():
        panes = server("list-panes", "-aF", "pane\t#S\t#I\t#P\t#{pane_active}")
        windows = server("list-windows", "-aF", "window\t#S\t#I\t:#W\t#{window_layout}\t:")
        wait_for(lambda: "@_claude_resurrect_save" in server("show-options", "-gv", hook))
        file.write_text(f"{panes}\n{windows}\n")
        call = f'eval "$(tmux show-option -gqv {hook}) $(printf %q "$1")"'
        assert not sandbox.run("bash", "-c", call, "save", file, env=server.env).stderr
        return (sandbox.home / "copy").read_text()

    server("split-window", "-h", "-l", "17", ";", "set", "-g", hook, theirs)
    server.window("other")
    plain = save()
    toggle(server, screen)
    screen.wait_for_text("No agents")
    assert save() == plain
    server("set", "-g", hook, theirs)  # as when the user reloads tmux.conf
    assert save() == plain


def test_it_is_no_visit_to_a_neighbour_that_asked(sandbox, server, screen):
    server.agent(beside=screen.pane).prompt().finish("Shall I go on?").wait("done")
    toggle(server, screen)
    screen.wait_for_text("Shall I go on")
    server.settle()
    assert [row["reason"] for row in sandbox.board()] == ["asks"]


def test_uninstall_closes_it(sandbox, server, screen, discarded):
    toggle(server, screen)
    screen.wait_for_text("No agents")
    server.cli("uninstall", "--yes")
    assert server.format("#{window_panes}") == "1"
    wait_for(lambda: not sandbox.tracker_pid())
