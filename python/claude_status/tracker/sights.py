"""Captures an agent's screen and state as a `Sight`, for a caller that is about to answer it.

The screen is read here and not in the caller, because the tracker has the specs loaded and their
patterns compiled, and because only a main thread can put a time limit on a user's patterns.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from claude_status.agents import witness
from claude_status.agents.spec import Role
from claude_status.core import typed_json
from claude_status.core.asks import Ask
from claude_status.core.errors import UserError
from claude_status.core.text import only_colours
from claude_status.screen import reading, rules
from claude_status.screen.sight import EXITED, Sight
from claude_status.tmux.gateway import Command
from claude_status.tracker.agent import Agent
from claude_status.tracker.sources import Sources
from claude_status.tracker.tracker import Tracker

_PANE = "#{pane_id} #{cursor_y} #{pane_height} #{pane_in_mode}"
_SET_BY_SCRIPT = "a script has set its state, so we do not know its screen"
_OBSTACLES = {
    Role.HEADLESS: "it runs without an interface, and reads no keys",
    Role.RELAYED: "we see only its screen, and cannot tell what would get the keys",
}


def take(
    sources: Sources, find: Callable[[], str], then: Callable[[Callable[[], Sight]], None]
) -> None:
    """`find` gives the agent's id. `then` gets a function that gives the sight, or raises."""
    agent = _shown_by(sources.tracker, find())
    commands: list[Command] = [
        ["display-message", "-p", "-t", agent.pane, _PANE],
        ["capture-pane", "-p", "-e", "-t", agent.pane],
    ]
    server = sources.tracker.servers[agent.server]
    if not server.has_socket:
        raise UserError("its tmux server has lost its socket")
    server.send(commands, lambda ok, output: then(partial(_sight, sources, find, ok, output)))


def _sight(sources: Sources, find: Callable[[], str], ok: bool, output: str) -> Sight:
    tracker = sources.tracker
    # Files are read after the capture, so that we know of every dialog that the capture shows.
    sources.files.read([_shown_by(tracker, find())])
    agent = _shown_by(tracker, find())
    head, _, capture = output.partition("\n")
    if not ok or not head.startswith(f"{agent.pane} "):
        raise UserError("its pane has closed, or tmux does not answer")
    cursor_line, rows, modes = map(int, head.split()[1:])
    owner = (agent.role is Role.HOSTED and tracker.viewer_of(agent.id)) or agent
    spec, facts, capture = agent.spec, agent.facts, only_colours(capture).rstrip("\n")
    is_in_turn = facts.working or bool(facts.dialogs)
    return Sight(
        row_json=tracker.row_of(agent)._asdict(),
        screen=reading.read(
            spec.screen, spec.layout, capture, cursor_line, witness.is_starting(facts)
        ),
        capture=capture,
        rows=rows,
        is_in_copy_mode=bool(modes),
        controls=agent.reader.controls(),
        owner=owner.id,
        server_pid=tracker.servers[agent.server].tmux.pid,
        pid=owner.pid,
        started=owner.started,
        obstacle=_SET_BY_SCRIPT if owner.is_script else _OBSTACLES.get(owner.role, ""),
        said=agent.reader.said if is_in_turn else agent.message,
        asks=[typed_json.load(Ask, ask) for ask in agent.reader.asks.values()],
        receipts=list(agent.receipts),
        hint=_hint(agent),
    )


def _shown_by(tracker: Tracker, id: str) -> Agent:
    """A viewer stands for the conversation that it shows now."""
    agent = tracker.agents.get(id)
    if agent and agent.is_viewer and agent.server in tracker.servers:
        in_its_pane = tracker.agents_of(tracker.servers[agent.server])
        hosted = (a for a in in_its_pane if a.role is Role.HOSTED and a.pane == agent.pane)
        agent = next((each for each in hosted if not each.is_listed), agent)
    if agent is None or agent.facts.exited:
        raise UserError(EXITED)
    if not agent.pane or agent.server not in tracker.servers:
        raise UserError("it runs outside tmux")
    if agent.is_listed:
        raise UserError("it runs in the background: open it from the list in its pane")
    return agent


def _hint(agent: Agent) -> str:
    spec = agent.spec
    if not spec.screen:
        return "we have no rules for its screen"
    is_users = all(rule.is_users for rule in spec.screen)
    if is_users and not rules.draft_rules(spec.screen):
        return "no rule in its file has a group (?P<draft>…)"
    return ""
