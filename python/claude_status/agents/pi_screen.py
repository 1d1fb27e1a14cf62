"""What Pi and Oh My Pi draw. In both, a dialog takes the place of the prompt box.

    Pi                                   Oh My Pi
    ── ⠏ Working ──────────────          ⎋ Working…
    what is being typed                  ⠸ 1s > model > folder ▶─12%───
    ───────────────────────────          ╰─ what is being typed
    ~/folder (branch)
    ↑100 ↓10 0.1%/128k (auto)

Pi 0.73 has its spinner on a line of its own, above the box.
"""

from __future__ import annotations

from claude_status.screen.parts import SPINNER, footer, lines_until
from claude_status.screen.rules import ScreenRule, Sign

_INSIDE = lines_until("─{8}")
_FOOTER = rf"─{{8,}}\n[~/].*\n.*(?:%|\?)/[\d.]+[kM]{footer(3)}"
_BOX = rf"^─{{8}}.*(?P<draft>${_INSIDE}){_FOOTER}"
_BUSY = rf"^(?:── )?{SPINNER} "
_BELOW_SPINNER = rf"{_INSIDE}(?:─{{8}}{_INSIDE})?{_FOOTER}"
_KEYS = rf"^(?:↑↓ navigate enter select|enter submit){lines_until('─', 2)}"
_ERROR = r"^Error: (?P<detail>.*)$"

PI_RULES = (
    ScreenRule(
        "trust",
        Sign.START_DIALOG,
        rf"^(?P<detail>Trust project folder\?){_INSIDE}{_KEYS}(?:─{{8,}}\Z|{_FOOTER})",
    ),
    ScreenRule(
        "dialog", Sign.QUESTION, rf"^─{{8,}}\n(?!─)(?P<detail>.+)${_INSIDE}{_KEYS}{_FOOTER}"
    ),
    ScreenRule("retry", Sign.RETRYING, rf"{_BUSY}(?P<detail>Retrying \(\S+\)){_BELOW_SPINNER}"),
    ScreenRule("compaction", Sign.COMPACTING, rf"{_BUSY}.*[Cc]ompacting{_BELOW_SPINNER}"),
    ScreenRule("turn", Sign.RUNNING, _BUSY + _BELOW_SPINNER),
    ScreenRule("menu", Sign.OWN_MENU, rf"(?i:esc(?:ape)?\S* to cancel)\n{_FOOTER}"),
    ScreenRule("interrupt", Sign.INTERRUPTED, rf"^(?:Operation|Command) aborted\n{_BOX}"),
    ScreenRule(
        "failure",
        Sign.FAILED,
        rf"{_ERROR}(?:\n|{lines_until('─', 6)}If this looks like a pi bug.*\n(?:.*\.\n)?){_BOX}",
    ),
    ScreenRule("at rest", Sign.AT_REST, _BOX),
)

_OMP_DIALOG_END = rf"{lines_until('╰')}╰─+╯\Z"
_OMP_TYPED = rf"{lines_until('╰', 2)}╰─(?!─*╯){footer(12)}"
_OMP_AT_REST = rf"^π \S {lines_until('╰', 2)}╰─(?!─*╯)(?P<draft>{footer(12)})"
_OMP_TURN = rf"^{SPINNER} \d+[smh]\S* {_OMP_TYPED}"
_OMP_NOTICES = lines_until("╰", 3)

OMP_RULES = (
    ScreenRule(
        "setup",
        Sign.START_DIALOG,
        r"^Setup step \d+ of \d+\n(?P<detail>.+)\n(?:.*\n){0,80}↑/↓ select · enter confirm.*\Z",
    ),
    ScreenRule(
        "permission",
        Sign.PERMISSION,
        rf"^╭─ Allow tool: .*\n(?:Command: )?(?P<detail>.+)${_OMP_DIALOG_END}",
    ),
    ScreenRule("question", Sign.QUESTION, rf"^╭─ Ask .*\n(?P<detail>.+)${_OMP_DIALOG_END}"),
    ScreenRule(
        "compaction",
        Sign.COMPACTING,
        rf"^{SPINNER} .*[Cc]ompacting{_OMP_NOTICES}(?:{_OMP_AT_REST}|{_OMP_TURN})",
    ),
    # Between its announced retries it tries again in silence, under the last error.
    ScreenRule(
        "retry",
        Sign.RETRYING,
        rf"^(?:Error: |\S (?=Retrying \())(?P<detail>.+)\n(?:.*\(type=.*\n)?(?:⎋ .*\n)?{_OMP_TURN}",
    ),
    ScreenRule("turn", Sign.RUNNING, _OMP_TURN),
    ScreenRule(
        "failure",
        Sign.FAILED,
        rf"^✘ (?P<detail>.+)${_INSIDE}Dismissed when you send{_OMP_NOTICES}{_OMP_AT_REST}",
    ),
    ScreenRule("at rest", Sign.AT_REST, _OMP_AT_REST),
    ScreenRule("menu", Sign.OWN_MENU, r"╰─+╯\Z", identifies=False),
)
