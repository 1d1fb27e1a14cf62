"""The sidebar, in a real client."""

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
    assert "sidebar" not in server("show-options", "-gH", ";", "show-options", "-gwH").replace(
        "sidebar_key", ""
    )


def test_a_click_jumps_and_focus_never_stays(server, screen):
    server("set", "-g", "mouse", "on")
    agent, home = server.agent("api").reach("question"), screen.pane
    toggle(server, screen)
    screen.wait_for_text("main:1 api")
    server("select-pane", "-t", "home.1")
    screen.wait_for_pane(home)
    assert server.format("#{pane_title}", "home.1") == "claude-status sidebar"
    screen.click(100, 3)
    screen.wait_for_pane(agent.pane)


def test_focus_that_comes_while_it_starts_passes_on_too(server, screen):
    home = screen.pane
    server("set-hook", "-g", "after-split-window", "select-pane -t home.1")
    toggle(server, screen)
    screen.wait_for_text("No agents")
    assert screen.pane == home


def test_keeps_no_window_alive(server, screen):
    server.window("other")
    toggle(server, screen)
    screen.wait_for_text("No agents")
    server("kill-pane", "-t", "home.0")
    wait_equal(lambda: server("list-windows", "-F", "#W"), "other")
    assert sidebar_windows(server) == ["other"]


def test_waits_for_a_zoom_to_end(server, screen):
    pane = server.split(server.window("other"))
    server("resize-pane", "-Z", "-t", pane)
    toggle(server, screen)
    screen.wait_for_text("No agents")
    screen.press("1")
    screen.wait_for_pane(pane)
    assert screen.format("#{window_zoomed_flag}") == "1"
    screen.press("z")
    wait_equal(lambda: sidebar_windows(server), ["other"])


def test_uninstall_closes_it(sandbox, server, screen):
    toggle(server, screen)
    screen.wait_for_text("No agents")
    server.cli("uninstall", "--yes")
    assert server.format("#{window_panes}") == "1"
    wait_for(lambda: not sandbox.tracker_pid())
