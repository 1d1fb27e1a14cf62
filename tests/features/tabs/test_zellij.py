"""The badges in Zellij. The test plays its command line."""

import json

import pytest


class PlayedZellij:
    """Plugin 1 is on another tab than terminal 1, and no tab's id is its position."""

    def __init__(self, rig):
        self.rig, self.version, self.summaries = rig, "0.44.1", []
        self.names, self.focus = {4: "home", 7: "-api $x"}, "terminal_0"
        self.place({0: 4, 1: 7, 2: 7})
        self.terminals = {}
        rig.program = self._run

    def place(self, tabs, **extra):
        panes = [{"id": id, "is_plugin": False, "tab_id": tab, **extra} for id, tab in tabs.items()]
        self.panes = [*panes, {"id": 1, "is_plugin": True, "tab_id": 4}]

    def agent(self, pane, **options):
        terminal = self.rig.terminal(ZELLIJ_SESSION_NAME="work", ZELLIJ_PANE_ID=str(pane))
        terminal.note_input(self.rig.now)
        self.terminals[pane] = terminal
        return terminal.agent(**options)

    def tabs(self, after=0.1):
        self.rig.wait(after)
        return list(self.names.values())

    def _run(self, run):
        if "zellij" not in run.argv:
            return 0, ""
        flag, session, *words = run.argv[4:]
        assert (flag, session) == ("--session", "work")
        if words == ["--version"]:
            return 0, f"zellij {self.version}"
        if words == ["action", "list-panes", "--json"]:
            return 0, json.dumps([{**p, "tab_name": self.names[p["tab_id"]]} for p in self.panes])
        if words == ["action", "list-clients"]:
            return 0, f"CLIENT_ID ZELLIJ_PANE_ID RUNNING_COMMAND\n1         {self.focus}     sh"
        if words[0] == "pipe":
            self.summaries.append(words[1].removeprefix("zjstatus::pipe::pipe_claude_status::"))
        else:
            assert words[:3] == ["action", "rename-tab", "--tab-id"] and words[4] == "--"
            self.names[int(words[3])] = words[5]
        return 0, ""


@pytest.fixture
def zellij(rig):
    return PlayedZellij(rig)


def test_a_tab_shows_its_most_urgent_pane_and_gets_its_name_back(zellij):
    first, second = zellij.agent(1).prompt(), zellij.agent(2)
    assert zellij.tabs() == ["home", "-api $x 🔄"]
    second.reach("question")
    assert zellij.tabs() == ["home", "-api $x ❓"]
    second.kill()
    assert zellij.tabs() == ["home", "-api $x 🔄"]
    first.leave()
    assert zellij.tabs() == ["home", "-api $x"]


def test_the_badge_follows_a_rename_and_a_move(zellij):
    zellij.agent(1).reach("done")
    assert zellij.tabs() == ["home", "-api $x ✅"]
    zellij.names[7] = "mine"
    assert zellij.tabs(after=6) == ["home", "mine ✅"]
    zellij.focus = "terminal_2"
    assert zellij.tabs(after=4) == ["home", "mine"]
    zellij.agent(0).reach("done")
    assert zellij.tabs() == ["home ✅", "mine"]
    zellij.place({0: 7, 2: 7}, is_fullscreen=True)
    del zellij.names[4], zellij.panes[-1]  # its tab closes behind it
    assert zellij.tabs(after=4) == ["mine ✅"]


def test_a_name_that_ends_like_a_badge_survives(rig, zellij):
    rig.configure(badge_icons="ascii")
    zellij.names[7] = "why ?"
    agent = zellij.agent(1).reach("question")
    assert zellij.tabs() == ["home", "why ? ?"]
    agent.leave()
    zellij.agent(0).prompt()
    assert zellij.tabs() == ["home >", "why ?"]


def test_sitting_keeps_done_and_leaving_clears_it(zellij):
    zellij.agent(0).reach("done")
    assert zellij.tabs(after=10) == ["home ✅", "-api $x"]
    zellij.focus = "terminal_1"
    assert zellij.tabs(after=4) == ["home", "-api $x"]


def test_a_restart_does_not_double_the_badge(rig, zellij):
    agent = zellij.agent(1).prompt()
    rig.restart_tracker(closing=True)
    agent.ask()
    assert zellij.tabs() == ["home", "-api $x ❓"]


def test_the_tab_in_view_alerts_only_once_its_user_has_left(rig, zellij):
    rig.configure(notify_command="cat", away_minutes=0.2)
    zellij.agent(0).prompt().ask("in view")
    zellij.agent(1).prompt().ask("hidden")
    rig.wait(5)
    assert [(event["detail"], event["count"]) for event in rig.events()] == [("hidden", 1)]
    rig.wait(30)
    assert [event["detail"] for event in rig.events()] == ["hidden", "in view"]


def test_043_gets_a_summary_and_pane_titles_and_no_rename(zellij):
    zellij.version = "0.43.1"
    agent = zellij.agent(1, kind="kiro", argv=["kiro-cli"]).hook("UserPromptSubmit")
    assert (zellij.tabs(), zellij.summaries) == (["home", "-api $x"], ["🔄1"])
    agent.kill()
    assert zellij.summaries == ["🔄1", ""]
    assert zellij.terminals[1].text == "\x1b]2;kiro 🔄\a\x1b]2;\a"
