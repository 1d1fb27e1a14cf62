"""Reads an agent's screen, but only while there is a doubt and its pane has printed something."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from weakref import WeakKeyDictionary

from claude_status.agents import user_files, witness
from claude_status.agents.spec import Role
from claude_status.core import events as ev
from claude_status.core.fields import Fields
from claude_status.screen import rules
from claude_status.screen.rules import Match, Sign
from claude_status.tmux.captures import MAX_PANES, Captures
from claude_status.tmux.server import Server
from claude_status.tracker.agent import Agent
from claude_status.tracker.sources.hooks import Hooks
from claude_status.tracker.sources.output import Output
from claude_status.tracker.tracker import Tracker

STILL_SCREEN = 10.0  # seconds after which an agent that reports no interrupt counts as interrupted
_DRAWING = 0.5  # after a hook or a file, the screen may take this long to agree
_WARN_AFTER = 6.0  # so long a disagreement is no race. Less than Output's pause for a still pane


class _Screen(Fields):
    output: Output
    hash: int = 0
    changed_at: float = 0.0
    told: tuple[Match | None, float] | None = None  # to the reader, with the agent's `news_at` then
    disagrees_since: float = 0.0


class Screens:
    def __init__(self, tracker: Tracker, hooks: Hooks) -> None:
        self.tracker, self.hooks = tracker, hooks
        self._screens: WeakKeyDictionary[Agent, _Screen] = WeakKeyDictionary()
        self._captures = Captures()
        self._hurried_at = float("-inf")
        tracker.on_change.append(self._hurry_for)

    def are_polled(self) -> bool:
        return self.tracker.loop.monotonic() < self._hurried_at + 1

    def read_sole_signals(self) -> None:
        """A screen that is an agent's only signal is read as often as titles are."""
        if self.are_polled() or any(not spec.hooks for spec in user_files().specs.values()):
            self.read(only=_depends_on_screen)

    def read(self, only: Callable[[Agent], bool] = bool) -> None:
        now = self.tracker.loop.monotonic()
        for server in filter(self._captures.is_free, self.tracker.servers.values()):
            candidates = filter(only, self.tracker.agents_of(server))
            agents = [agent for agent in candidates if self._is_due(agent, server, now)]
            agents.sort(key=lambda agent: self._screens[agent].output.read_at)
            agents = agents[:MAX_PANES]
            for agent in agents:
                self._screens[agent].output.note_reading()
            panes = [agent.pane for agent in agents]
            self._captures.read(server, panes, partial(self._take_screens, agents, now))

    def _hurry_for(self, agent: Agent) -> None:
        if _depends_on_screen(agent):
            self._hurried_at = self.tracker.loop.monotonic()

    def _is_due(self, agent: Agent, server: Server, now: float) -> bool:
        pane = server.snapshot.panes.get(agent.pane)
        if pane is None or agent.role is Role.RELAYED or agent.facts.suspended:
            return False
        if agent.is_listed:  # the screen is a list's, or another session's
            return False
        # What a reader wants from a screen follows a key press, so only where the user can be.
        # But the dashboard can answer any dialog.
        is_wanted = agent.reader.needs_screen() and bool(
            agent.facts.dialogs
            or agent.reader.awaits_screen()
            or not server.snapshot.clients
            or server.snapshot.viewers(pane)
        )
        may_stand_still = _is_in_turn(agent) and not agent.reader.hears_interrupts()
        if not (is_wanted or may_stand_still or _is_in_doubt(agent, now)):
            return False
        if agent not in self._screens:
            self._screens[agent] = _Screen(Output(self.tracker))
        screen = self._screens[agent]
        has_news = screen.output.read_at < _drawn_at(agent)
        awaits_stillness = may_stand_still and not agent.facts.is_still
        is_unread = screen.output.is_unread(pane.tty) or has_news or awaits_stillness
        # A viewer with no title may have turned to another conversation: see untitled.py.
        return is_unread and (agent.is_on_board or (agent.is_viewer and agent.has_only_screen))

    def _take_screens(self, agents: list[Agent], asked_at: float, texts: dict[str, str]) -> None:
        self.hooks.read()  # a hook that has come meanwhile is fresher
        for agent in agents:
            if agent.pane in texts and self.tracker.agents.get(agent.id) is agent:
                is_fresh = _drawn_at(agent) <= asked_at
                self._take_text(agent, texts[agent.pane])
                if is_fresh and agent.spec.screen and not self._has_gone(agent):
                    self._take_sign(agent, texts[agent.pane])
                self._hurry_for(agent)

    def _has_gone(self, agent: Agent) -> bool:
        """After an agent has exited, what its shell prints could pass for a turn."""
        table = self.tracker.processes
        return agent.has_only_screen and not table.is_alive(agent.pid, agent.started)

    def _take_text(self, agent: Agent, text: str) -> None:
        screen, now = self._screens[agent], self.tracker.loop.monotonic()
        if hash(text) != screen.hash:
            # The first sight after a restart is no sign of life.
            if screen.hash or not agent.facts.is_still:
                screen.changed_at = now
            screen.hash = hash(text)
            if agent.reader.needs_screen() or not agent.reader.hears_interrupts():
                self.tracker.feed(agent, "screen", partial(agent.reader.on_screen, text))
        quiet_since = (
            screen.changed_at if agent.facts.is_still else max(screen.changed_at, agent.news_at)
        )
        is_still = now - quiet_since >= STILL_SCREEN
        if not agent.reader.hears_interrupts() and is_still != agent.facts.is_still:
            label = "screen stands still" if is_still else "screen changes"
            event = ev.StoodStill(is_still, may_wait=not agent.reader.tells_of_dialogs())
            self.tracker.apply(agent.id, label, event)

    def _take_sign(self, agent: Agent, text: str) -> None:
        screen, match = self._screens[agent], rules.match(agent.spec.screen, rules.plain(text))
        self._note_warning(agent, screen, match)
        if screen.told != (match, agent.news_at):
            tell(self.tracker, agent, match)
            screen.told = match, agent.news_at

    def _note_warning(self, agent: Agent, screen: _Screen, match: Match | None) -> None:
        now = self.tracker.loop.monotonic()
        if not _is_in_turn(agent) or (match and match.rule.sign is not Sign.AT_REST):
            screen.disagrees_since = 0.0
            if _is_in_turn(agent):
                agent.signal_warnings.pop("screen", None)
            return
        screen.disagrees_since = screen.disagrees_since or now
        if now - screen.disagrees_since > _WARN_AFTER:
            seen = "shows it at rest" if match else "fits none of our rules"
            agent.signal_warnings["screen"] = f"in a turn, its screen {seen}"


def tell(tracker: Tracker, agent: Agent, match: Match | None) -> None:
    """Hand an agent what the rules made of its screen."""
    agent.screen_rule = match.rule.name if match else ""
    label = f"screen: {agent.screen_rule or 'no rule'}"
    if agent.has_only_screen:
        tracker.feed(agent, label, lambda: agent.reader.on_sole_sign(match))
    else:
        tracker.feed(agent, label, lambda: agent.reader.on_sign(match))


def _depends_on_screen(agent: Agent) -> bool:
    screen_has_spoken = witness.has_own_dialog(agent.facts) or agent.facts.retry is not None
    return screen_has_spoken or agent.has_only_screen or agent.reader.awaits_screen()


def _drawn_at(agent: Agent) -> float:
    """The time from which the agent's screen is no older than its other signals."""
    has_no_other = agent.has_only_screen and not agent.has_hooks
    leads = has_no_other or witness.has_own_dialog(agent.facts)
    return agent.news_at + (0 if leads else _DRAWING)


def _is_in_turn(agent: Agent) -> bool:
    return agent.facts.working and not (agent.facts.dialogs or agent.facts.terminal_prompt)


def _is_in_doubt(agent: Agent, now: float) -> bool:
    facts = agent.facts
    may_be_silent = (
        _is_in_turn(agent)
        or (witness.has_own_dialog(facts) if facts.dialogs else witness.is_starting(facts))
        or agent.has_only_screen
    )
    return bool(may_be_silent and agent.spec.screen and now >= _drawn_at(agent))
