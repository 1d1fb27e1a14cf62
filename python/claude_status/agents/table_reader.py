"""The reader for an agent whose spec says it all: what each hook, title and screen means.

An agent may have any of the three. Hooks come first, then the title, then the screen, and each
fills the gaps that the earlier signals leave.
"""

from __future__ import annotations

from claude_status.agents import witness
from claude_status.agents.hooks import MEANINGS
from claude_status.agents.payloads import dig, text
from claude_status.agents.reader import Events, Json, Reader
from claude_status.agents.spec import SCRIPT, Spec
from claude_status.core import events as ev
from claude_status.screen import rules
from claude_status.screen.rules import Match, Sign

TITLE_SIGNS = (Sign.RUNNING, Sign.PERMISSION, Sign.QUESTION, Sign.PLAN, Sign.AT_REST)
_HOOK_LAG = 0.5  # after the title has come to rest, a hook has this long to say why
_SCREEN_LAG = 1.5  # and the screen this long
_FIRST_FRAME = 2.0  # by now the screen shows a turn, or the turn is over
_ABOUT_DIALOGS = ("asks permission", "asks a question", "answered")


def reader_class(spec: Spec) -> type[Reader]:
    return Reader if spec is SCRIPT else spec.reader or TableReader


class TableReader(Reader):
    title_rests: bool = False
    screen_worked: bool = False  # the screen has shown the turn that a hook or the title started

    def _hears(self, meaning: str) -> bool:
        return self.agent.has_hooks and any(hooks.means == meaning for hooks in self.spec.hooks)

    def hears_prompts(self) -> bool:
        return self._hears("turn started")

    def hears_interrupts(self) -> bool:
        sees_rest = any(rule.sign in witness.ENDINGS for rule in self.spec.screen)
        has_title = any(rule.sign is Sign.AT_REST for rule in self.spec.title)
        return sees_rest or has_title or self._hears("interrupted")

    def tells_of_dialogs(self) -> bool:
        by_title = any(rule.sign in witness.DIALOGS for rule in self.spec.title)
        return by_title or self._sees_dialogs() or any(map(self._hears, _ABOUT_DIALOGS))

    def needs_title(self) -> bool:
        return super().needs_title() or not self.hears_prompts()

    def needs_screen(self) -> bool:
        return bool(self.facts.dialogs) and self._sees_dialogs()

    def _sees_dialogs(self) -> bool:
        return any(rule.sign in witness.DIALOGS for rule in self.spec.screen)

    def read_hook(self, event: str, payload: Json) -> Events:
        fitting = [hooks for hooks in self.spec.hooks if hooks.means and hooks.fits(event, payload)]
        hooks = next((each for each in fitting if each.when), fitting[0] if fitting else None)
        is_subagents = bool(dig(payload, *self.spec.subagent_member.split(".")))
        if not is_subagents:
            self.follow_session(payload)
        if hooks is None or (is_subagents and hooks.means not in _ABOUT_DIALOGS):
            return
        if hooks.means == "session started" and self.facts.working:
            return  # as some agents say after a compaction, or just after the first prompt
        if hooks.means == "turn started":
            self.title_rests = self.screen_worked = False
            self.cancel("screen")
        elif hooks.means == "compacting":
            yield self.start_compaction()
        yield MEANINGS[hooks.means](text(payload, *hooks.detail.split(".")))

    def on_title(self, title: str) -> Events:
        match = rules.match(self.spec.title, rules.plain(title))
        name = match.rule.name if match else ""
        if name == self.title_rule:  # a spinner has turned
            return
        self.title_rule = name
        self.title_rests = bool(match and match.rule.sign is Sign.AT_REST)
        if match is None or match.rule.sign not in witness.DIALOGS:
            yield ev.DialogClosed("title")
        if match is None:
            return
        if self.title_rests:
            yield from self._end_by_title()
            return
        self.title_works = True
        if not self.facts.working and not self.hears_prompts():
            yield ev.TurnStarted()
        self.cancel("screen")
        if match.rule.sign is Sign.RUNNING:
            yield ev.DialogClosed("hook")
        elif all(dialog.key == "title" for dialog in self.facts.dialogs):
            yield ev.DialogOpened("title", witness.DIALOGS[match.rule.sign], match.detail)

    def _end_by_title(self) -> Events:
        if self.spec.screen or self.agent.has_hooks:
            self.after(_SCREEN_LAG if self.spec.screen else _HOOK_LAG, "title")
        else:
            yield from self.on_timer("title")

    def on_timer(self, name: str) -> Events:
        is_due = name == "screen" or self.title_rests
        if name not in ("title", "screen"):
            yield from super().on_timer(name)
        elif is_due and self.facts.working and not self.facts.dialogs:
            yield self._silent_ending("")

    def on_sign(self, match: Match | None) -> Events:
        had_dialog = witness.has_own_dialog(self.facts)
        yield from super().on_sign(match)
        self.cancel("screen")
        sign = match.rule.sign if match else None
        # Without a rule for a dialog, we cannot know that the screen shows none.
        if sign in (Sign.RUNNING, *witness.ENDINGS) and self._sees_dialogs():
            yield ev.DialogClosed("hook")
        if match and sign in witness.ENDINGS:
            yield from self._end_by_screen(match)
        elif match and sign is not Sign.OWN_MENU:
            self.screen_worked = self.facts.working
        if had_dialog and self.title_rests:
            yield from self._end_by_title()

    def _end_by_screen(self, match: Match) -> Events:
        if not self.facts.working or self.facts.dialogs or self._title_works():
            return
        if not (self.screen_worked or self.title_rests):  # this may be the last turn's ending
            self.after(_FIRST_FRAME, "screen")
        elif match.rule.sign is Sign.AT_REST:
            yield self._silent_ending(match.detail)
        else:
            yield witness.ENDINGS[match.rule.sign](match.detail)

    def _title_works(self) -> bool:
        """Whether the title says that the turn goes on, whatever the screen seems to."""
        rules = (rule for rule in self.spec.title if rule.name == self.title_rule)
        return any(rule.sign is not Sign.AT_REST for rule in rules)

    def _silent_ending(self, words: str) -> ev.Event:
        """A turn that ends without the hook for that was interrupted."""
        return ev.Interrupted() if self._hears("turn ended") else ev.TurnEnded(words)
