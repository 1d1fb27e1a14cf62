"""With no news the tracker stops polling, and misses nothing by that."""

import pytest

from claude_status.system.beat import TICK
from support.played import PlayedMachine
from support.played_agent import PlayedAgent


@pytest.fixture
def machine():
    with PlayedMachine() as machine:
        yield machine


def rest(machine):
    machine.wait(2 * TICK + 1)
    assert machine.tracker.beat.is_resting


def turns_in(machine, seconds):
    turns, turn = [], machine.loop.turn
    machine.loop.turn = lambda: turns.append(machine.loop.now) or turn()
    machine.wait(seconds)
    return len({round(at, 3) for at in turns})


def test_fifty_agents_in_any_state_wake_it_less_than_once_in_five_seconds(machine):
    for number in range(50):
        agent = PlayedAgent.in_pane(machine, f"%{number}", status_file=True)
        agent.prompt()
        [agent.ask, agent.finish, bool][number % 3]()
    rest(machine)
    calls = len(machine.tmux.calls)
    assert turns_in(machine, 600) < 600 / 5
    assert len(machine.tmux.calls) - calls <= 4


def test_an_end_shows_at_once(machine):
    agent = PlayedAgent.in_pane(machine)
    agent.prompt()
    agent.finish()
    rest(machine)
    machine.processes.end(agent.pid)
    machine.wait(0.1)
    assert machine.board() == []


def test_ctrl_z_shows_at_once(machine):
    agent = PlayedAgent.in_pane(machine)
    agent.prompt()
    agent.ask()
    rest(machine)
    machine.processes.running[agent.pid] = machine.processes.find(agent.pid)._replace(stopped=True)
    machine.processes.reads["tty1"] = machine.loop.now
    machine.wait(0.1)
    assert agent.state == "idle"


def test_a_new_file_of_the_users_wakes_it(machine):
    rest(machine)
    machine.write(machine.home / ".config/claude-status/agents/notes.txt", "")
    machine.wait(0.1)
    assert not machine.tracker.beat.is_resting


def test_a_pane_that_prints_all_day_lets_it_rest_and_is_watched_again_afterwards(machine):
    states = []
    for second in range(120):
        machine.show("%0", str(second))
        machine.wait(1)
        states.append(machine.tracker.beat.is_resting)
    assert all(states[40:])
    rest(machine)
    machine.wait(TICK)
    machine.show("%0", "an agent starts")
    machine.wait(0.1)
    assert not machine.tracker.beat.is_resting


def test_it_polls_on_where_no_alarm_can_be_set(machine):
    machine.sources.rest.alarm.set = lambda triggers: False
    agent = PlayedAgent.in_pane(machine)
    agent.prompt()
    machine.wait(60)
    machine.processes.end(agent.pid)
    machine.wait(0.5)
    assert machine.board() == []
