"""Commands that wait for a person, and turns that stall, on the played machine."""

from unittest import mock

import pytest

from claude_status import protocol
from claude_status.agents.spec import Role
from claude_status.answering.showing import situation
from claude_status.core.controls import Controls
from claude_status.restore.restart.stages import busy_reason
from claude_status.screen.model import Kind, Screen
from claude_status.screen.sight import Sight
from claude_status.system.processes.table import OpenFiles, Sleep, Usage
from claude_status.system.processes.terminal_modes import Modes
from claude_status.tracker.sources import screens
from claude_status.views.web.contents import card

INNER = 900  # a terminal that an agent made for its command
READ_BY_LINE, PASSWORD, KEYS = (
    Modes(True, True, True),
    Modes(True, False, True),
    Modes(False, False, False),
)


class Work:
    """What the played processes do."""

    def __init__(self, rig):
        self.rig, self.began, self.files, self.sleeps, self.rates = rig, {}, {}, {}, {}
        self.modes, self.speeds, self.listings = {}, {}, 0
        table = rig.processes
        table.tells_usage, table.pids = True, self._pids
        table.age = lambda process: rig.now - self.began.get(process.pid, 0)
        table.open_files = lambda process: self.files.get(process.pid, OpenFiles())
        table.sleep_of = lambda process: self.sleeps.get(process.pid, Sleep.OTHER)
        table.run_stamp = lambda pid: (self.sleeps.get(pid), self.rates.get(pid))
        table.modes_of = lambda device, pid: self.modes.get(device)
        table.usage = lambda pid: Usage(*self._totals(self.rates.get(pid, (0, 0))))
        table.traffic = lambda: {id: self._totals(each) for id, each in self.speeds.items()}

    def _totals(self, rates):
        return tuple(rate * self.rig.now for rate in rates)

    def _pids(self):
        self.listings += 1
        return set(self.rig.processes.running)

    def start(self, name, parent, tty=0, rates=(0, 0), sleep=Sleep.OTHER, env=None, **files):
        pid = self.rig.processes.start([name], parent, tty=tty, env=env)
        self.began[pid], self.rates[pid], self.sleeps[pid] = self.rig.now, rates, sleep
        self.files[pid] = OpenFiles(**files)
        return pid

    def reader(self, name, parent, modes=READ_BY_LINE, **options):
        self.modes[INNER] = modes
        return self.start(name, parent, INNER, sleep=Sleep.READ, terminals={INNER}, **options)

    def pinentry(self, agent):
        """As gpg-agent starts it, on the agent's own terminal."""
        tty = self.rig.processes.find(agent.pid).tty
        return self.start("asker", 1, sleep=Sleep.POLL, opened_terminals=frozenset({tty}))


@pytest.fixture
def work(rig, monkeypatch):
    monkeypatch.setattr(screens, "STILL_SCREEN", float("inf"))  # our agent draws no spinner
    return Work(rig)


@pytest.fixture
def agent(work, tmux):
    agent = tmux.agent("api").prompt()
    show(agent, "")
    return agent


def show(agent, screen):
    agent.server.panes[agent.pane].screen = screen + "\nthe prompt box"


def tracked(agent):
    return agent.rig.tracker.agents[agent.row.id]


# Terminal prompts


def test_a_password_is_a_question_until_it_is_given(rig, tmux, work, agent):
    client = tmux.attach()
    pid = work.reader("sudo", agent.pid, PASSWORD)
    rig.wait(4)
    assert agent.row[2:5] == ("question", "terminal_prompt", "sudo waits for a password")
    rig.restart_tracker()
    rig.wait(60)
    assert agent.state == "question"
    assert [each.partition(" - ")[0] for each in client.messages] == [
        "claude waits at a terminal prompt"
    ]
    work.sleeps[pid], work.modes[INNER] = Sleep.OTHER, Modes(True, True, False)
    rig.wait(3)
    assert agent.row[2:4] == ("running", "turn")


def test_a_prompt_on_the_agents_pane_outlasts_the_turn_and_bars_keys_and_restarts(rig, work, agent):
    work.start("git", agent.pid)
    pid = work.pinentry(agent)
    rig.wait(4)
    agent.finish()
    rig.wait(10)
    assert agent.row.reason == "terminal_prompt"
    assert busy_reason(tracked(agent).facts) == "its command waits for you"
    sight = Sight(agent.row._asdict(), Screen(Kind.PROMPT), "", 24, False, Controls(), "", 1, 1, "")
    shown = situation(sight, "").shown
    assert not shown.verbs
    assert shown.note.endswith("Go to its pane.")
    rig.processes.end(pid)
    rig.wait(2.5)
    assert agent.state == "done"


def test_a_command_that_has_long_been_quiet_is_not_read_until_it_stirs(rig, work, agent):
    pid = work.start("ssh", agent.pid, INNER, terminals={INNER})
    rig.wait(5)
    work.modes = mock.Mock(wraps={INNER: PASSWORD})
    rig.wait(20)
    work.modes.get.assert_not_called()
    work.sleeps[pid] = Sleep.READ
    rig.wait(4)
    assert agent.row.detail == "ssh waits for a password"


def test_a_pinentry_that_comes_late_is_found(rig, work, agent):
    work.start("git", agent.pid)
    rig.wait(20)
    work.pinentry(agent)
    rig.wait(4)
    assert agent.row.reason == "terminal_prompt"


def test_a_prompt_is_only_its_own_agents(rig, tmux, work, agent):
    other = tmux.agent("web").prompt()
    work.start("make", other.pid)
    work.start("git", agent.pid)
    work.pinentry(agent)
    rig.wait(4)
    assert (agent.state, other.state) == ("question", "running")


def test_a_shared_servers_command_belongs_to_the_session_that_it_names(rig, tmux, work, agent):
    other = tmux.agent("web").prompt()
    sessions = tracked(agent), tracked(other)
    for session in sessions:
        session.role, session.pid, session.started = Role.HOSTED, agent.pid, sessions[0].started
    work.reader("less", agent.pid, env={"THREAD_ID": other.session_id})
    rig.wait(4)
    assert [session.status.state for session in sessions] == ["running", "question"]


@pytest.mark.parametrize("rates", [(0.5, 0), (0, 100)], ids=["computes", "prints"])
def test_a_program_that_listens_for_keys_while_it_works_is_no_question(rig, work, agent, rates):
    work.reader("ffmpeg", agent.pid, rates=rates)
    rig.wait(30)
    assert agent.state == "running"


def test_a_command_that_the_agent_has_gone_on_from_is_no_question(rig, work, agent):
    work.reader("python", agent.pid)
    tracked(agent).reader.running_calls["later"] = "Read", rig.now + 2
    rig.wait(30)
    assert agent.state == "running"


def test_the_editor_that_the_user_asked_the_agent_for_is_no_question(rig, work, agent):
    tty = rig.processes.find(agent.pid).tty
    work.modes[tty] = KEYS
    files = {"terminals": {tty}, "output_terminal": tty, "inherits_input": True}
    work.start("vim", agent.pid, tty, sleep=Sleep.POLL, **files)
    rig.wait(30)
    assert agent.state == "running"


def test_no_process_is_looked_at_while_agents_rest(rig, tmux, work, agent):
    rig.wait(5)
    agent.finish()
    tmux.agent("web").reach("question")
    listings = work.listings
    rig.wait(60)
    assert work.listings == listings > 0


# Stalls


def test_a_stall_keeps_the_badge_alerts_once_and_clears(rig, tmux, work, agent):
    client = tmux.attach()
    pid = work.start("cat", agent.pid)
    rig.wait(299)
    assert agent.row.reason == "turn"
    rig.wait(15)
    assert (agent.row.reason, tmux.badges()["api"]) == ("stalled", "running")
    assert (card(agent.row)["state"], agent.row.words) == ("stalled", "Stalled")
    rig.restart_tracker()
    rig.wait(400)
    assert agent.row.reason == "stalled"
    assert [each.partition(" - ")[0] for each in client.messages] == ["claude has stalled"]
    work.rates[pid] = 1, 0
    rig.wait(6)
    assert agent.row.reason == "turn"


@pytest.fixture
def hasty(tmux):
    tmux.set("@claude_stall_minutes", "0.5")


def test_a_stall_comes_last_in_next_and_once(rig, tmux, hasty, agent):
    client = tmux.attach()
    rig.wait(40)
    others = [tmux.agent(state).reach(state) for state in ("done", "shells")]
    visited, home = [], client.pane
    for _ in range(4):
        rig.ask(protocol.Next, tmux, client=client.name)
        visited.append(client.pane)
    assert visited == [others[0].pane, others[1].pane, agent.pane, home]


def test_zero_turns_stalls_off(rig, tmux, hasty, agent):
    rig.wait(40)
    assert agent.row.reason == "stalled"
    tmux.set("@claude_stall_minutes", "0")
    rig.wait(40)
    assert agent.row.reason == "turn"


@pytest.mark.parametrize(
    ("rates", "speeds", "reason"),
    [
        pytest.param((0.9, 0), (0, 0), "turn", id="a silent compiler"),
        pytest.param((0, 5), (0, 0), "turn", id="a line now and then"),
        pytest.param((0, 0), (10, 0), "turn", id="a slow download"),
        pytest.param((0, 0), (0, 10), "turn", id="a slow upload"),
        pytest.param((0.005, 0), (0, 0), "stalled", id="a loop that sleeps"),
        pytest.param((0, 0), (9, 7), "stalled", id="keep-alives"),
    ],
)
def test_what_a_command_does(rig, work, hasty, agent, rates, speeds, reason):
    work.start("make", agent.pid, rates=rates, connections=frozenset({7}))
    work.speeds[7] = speeds
    rig.wait(60)
    assert agent.row.reason == reason


@pytest.mark.parametrize(
    ("speeds", "reason"),
    [
        pytest.param((20, 1), "turn", id="a model that thinks"),
        pytest.param((900, 0), "turn", id="a page that it fetches"),
        pytest.param((2, 0), "stalled", id="heartbeats of a tool's server"),
        pytest.param((20, 90), "stalled", id="reports of usage"),
    ],
)
def test_what_the_agents_connections_do(rig, work, hasty, agent, speeds, reason):
    work.files[agent.pid], work.speeds[7] = OpenFiles(connections=frozenset({7})), speeds
    rig.wait(60)
    assert agent.row.reason == reason


def test_a_dev_server_hides_no_stall(rig, work, hasty, agent):
    work.start("vite", agent.pid, rates=(0.05, 500))
    rig.wait(5)
    tracked(agent).reader.running_calls["call"] = "cat", rig.now
    work.start("cat", agent.pid)
    rig.wait(40)
    assert agent.row.words_at(rig.now) == "Stalled: cat · 40s"


@pytest.mark.parametrize(
    ("screen", "reason"),
    [
        ("tick {n}", "turn"),
        ("12:00:{n:02} compiled file{n}.c", "turn"),
        ("{dots}", "turn"),
        ("✻ Thinking… ({n}s · ↓ {n}0 tokens)", "turn"),
        ("{spinner} Baking{word}… ({n}s · ↓ 10 tokens)", "stalled"),
        ("{spinner} Reticulating {word} (esc to cancel, 1m {n}s)", "stalled"),
        ("● Running make · {n}s\n{spinner} 14:{n:02}", "stalled"),
    ],
)
def test_what_the_screen_does(rig, hasty, agent, screen, reason):
    for n in range(50):
        show(agent, screen.format(n=n, spinner="⠋✢|/"[n % 4], word="x" * n, dots="." * n))
        rig.wait(1)
    assert agent.row.reason == reason


def test_a_log_that_grows_is_progress_whatever_it_says(rig, tmux, work, hasty):
    log = rig.home / "log.jsonl"
    rig.write(log, "")
    agent = tmux.agent("api").hook("UserPromptSubmit", transcript_path=str(log))
    show(agent, "")
    for _ in range(4):
        rig.wait(20)
        assert agent.row.reason == "turn"
        rig.write(log, "{}\n", "a")
    rig.wait(55)
    assert agent.row.reason == "stalled"


@pytest.mark.parametrize("has_stopped", [True, False], ids=["monotonic stops", "monotonic runs"])
def test_a_laptops_sleep_starts_the_count_over(rig, hasty, agent, has_stopped):
    rig.wait(25)
    rig.loop.now += 3600
    rig.loop._lost -= 3600 * has_stopped
    rig.wait(25)
    assert agent.row.reason == "turn"
    rig.wait(15)
    assert agent.row.reason == "stalled"


def test_time_at_a_dialog_does_not_count(rig, hasty, agent):
    rig.wait(20)
    agent.ask()
    rig.wait(100)
    agent.hook("PostToolUse", tool_name="Bash", tool_input={"command": "rm -rf build"})
    rig.wait(20)
    assert agent.row[2:4] == ("running", "turn")


def test_the_old_title_that_a_pinentry_puts_back_is_no_dialog(rig, tmux, work):
    agent = tmux.agent("api", kind="gemini").hook("BeforeAgent")
    work.start("git", agent.pid)
    pid = work.pinentry(agent)
    rig.wait(4)
    rig.processes.end(pid)
    gemini = tracked(agent)
    rig.tracker.feed(gemini, "title", lambda: gemini.reader.on_title("✋  Action Required (api)"))
    rig.wait(4)
    assert agent.state == "running"
