"""What a sign on the screen means for the facts.

The screen speaks only where hooks and files are silent, and takes back only what it said itself.
The tracker never passes on a screen that is older than the agent's last hook or file.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from claude_status.core import events as ev
from claude_status.core.machine import Facts
from claude_status.core.reasons import Reason
from claude_status.screen.rules import Match, Sign

KEY = "screen"  # of a dialog that only the screen has shown
DIALOGS = {
    Sign.START_DIALOG: Reason.DIALOG,
    Sign.PERMISSION: Reason.PERMISSION,
    Sign.QUESTION: Reason.QUESTION,
    Sign.PLAN: Reason.PLAN,
}
ENDINGS: dict[Sign, Callable[[str], ev.Event]] = {  # given the detail
    Sign.FAILED: ev.TurnFailed,
    Sign.INTERRUPTED: lambda _: ev.Interrupted(),
    Sign.AT_REST: ev.TurnEnded,
}
_IN_A_TURN = (Sign.PERMISSION, Sign.QUESTION, Sign.PLAN, Sign.RETRYING, Sign.RUNNING)


def is_starting(facts: Facts) -> bool:
    return facts.outcome.reason is Reason.FRESH and not facts.working


def has_own_dialog(facts: Facts) -> bool:
    return any(dialog.key == KEY for dialog in facts.dialogs)


def fill_gaps(facts: Facts, match: Match | None) -> Iterator[ev.Event]:
    """For an agent whose other signals tell when a turn starts and ends."""
    sign = match.rule.sign if match else None
    expected = is_starting(facts) if sign is Sign.START_DIALOG else facts.working
    is_described = any(dialog.key != KEY for dialog in facts.dialogs)
    if match and match.rule.sign in DIALOGS and expected and not is_described:
        yield ev.DialogOpened(KEY, DIALOGS[match.rule.sign], match.detail)
    else:
        yield ev.DialogClosed(KEY)
    if match and sign is Sign.RETRYING and facts.working and facts.retry is None:
        yield ev.Retrying(match.detail)
    elif sign in (Sign.RUNNING, Sign.COMPACTING):
        yield ev.Recovered()


def tell_all(facts: Facts, match: Match | None) -> Iterator[ev.Event]:
    """For an agent that gives no other signal. A screen that no rule knows changes nothing."""
    if match is None or match.rule.sign is Sign.OWN_MENU:
        return
    sign = match.rule.sign
    if sign in _IN_A_TURN:
        yield ev.CompactionEnded() if facts.working else ev.TurnStarted()
    if sign in DIALOGS:
        yield ev.DialogOpened(KEY, DIALOGS[sign], match.detail)
    else:
        yield ev.DialogClosed(KEY)
    if sign is not Sign.RETRYING:
        yield ev.Recovered()
    elif facts.retry is None:
        yield ev.Retrying(match.detail)
    if sign is Sign.COMPACTING:
        yield ev.CompactionStarted()
    elif (facts.working or facts.compacting) and sign in ENDINGS:
        yield ENDINGS[sign](match.detail)
