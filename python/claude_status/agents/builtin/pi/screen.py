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

from claude_status.core.controls import LOSES_TABS, RUNS_IN_SHELL, Controls, Unfit
from claude_status.screen.layout import Layout, MenuStyle
from claude_status.screen.parts import SPINNER, footer, lines_until
from claude_status.screen.rules import ScreenRule, Sign

_INSIDE = lines_until("─{8}")
_FOOTER = rf"─{{8,}}\n[~/].*\n.*(?:%|\?)/[\d.]+[kM]{footer(3)}"
_BOX = rf"^─{{8}}.*${_INSIDE}{_FOOTER}"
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
_OMP_AT_REST = rf"^π \S {lines_until('╰', 2)}╰─(?!─*╯){footer(12)}"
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
    ScreenRule(
        "long permission",
        Sign.PERMISSION,
        rf"^(?:❯ )?Approve\n(?:❯ )?Deny\nup/down navigate{_OMP_DIALOG_END}",
    ),
    ScreenRule("question", Sign.QUESTION, rf"^╭─ Ask .*\n(?P<detail>.+)${_OMP_DIALOG_END}"),
    ScreenRule(
        "compaction",
        Sign.COMPACTING,
        rf"^{SPINNER} .*[Cc]ompacting{_OMP_NOTICES}(?:{_OMP_AT_REST}|{_OMP_TURN})",
    ),
    # Between announced retries, the agent tries again in silence, under the last error.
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

PI_LAYOUT = Layout(
    box=(
        r"^──.*─\n(?P<draft>(?!─{8}).*(?:\n(?!──).*)*)\n─{8,}\n"
        r"(?:(?!──).*\n){0,10}?[~/].*(?:\n(?!──).*){1,4}\Z"  # completions, and the footer
    ),
    menu=r"(?i:esc(?:ape)?\S*\sto\scancel)\n+─{8,}\n[~/].*(?:\n.*){1,4}\Z",
    top=r"^─{8,}\n\n(?= \S)",
    menus=(MenuStyle.POINTED,),
    pointers="→",
    field="Type your answer",
    refusal=r"(?:No|Do not|Deny|Reject|Cancel)\b",
)
PI_CONTROLS = Controls(
    clear=("C-c",),
    knows_pastes=True,
    unfit=(RUNS_IN_SHELL, LOSES_TABS),
    folded=r"\[paste #\d+ [^\]]+\]",
)

# Where the dialog's top is out of sight, a file's text shows by its last newline, or by its length.
_OMP_FILE = r"(?:^│ (?:File|Path): |(?:^│ +│\n?){2}\Z|elided…\])"

OMP_LAYOUT = Layout(
    box=r"^╰─(?: |$)(?!.*╯$)(?P<draft>.*(?:\n+   .*)*)(?:\n(?![╭╰│]).*){0,12}\Z",
    has_cursor=True,
    top=r"^╭─ (?:Allow tool:|Ask) ",
    cut=r"\[…\d+ch[\s│]+elided…\]|^╭─ Allow tool: edit ",  # of an edit, it only names the files
    command=rf"(?s)(?:^│ Command: |\A(?=│)(?!.*{_OMP_FILE}))(.*)",
    edit=_OMP_FILE,
    menus=(MenuStyle.POINTED,),
    field=r"Other \(type your own\)",
)
OMP_CONTROLS = PI_CONTROLS._replace(
    unfit=(
        *PI_CONTROLS.unfit,
        # Oh My Pi asks what to do with a longer paste, and puts a space between two pastes.
        Unfit(r"\A(?:.*\n){99}", "it takes at most 99 lines at once"),
        Unfit(r"\A\s*\$\$?\s", "it would run text that starts with `$` as Python"),
        Unfit(r"\A\s*[-=]>", "it would take text that starts with an arrow for a list to queue"),
        Unfit(r"\A\s*[.c]\Z", "it would take that for its shortcut to continue"),
    ),
    folded=r"📄 #\d+",
    opens_field=True,
)
