"""What Kimi Code draws. A dialog takes the place of the prompt box, between two rules.

⠋ Working…                            or a moon, while it waits for the model or a tool
╭──────────────────────────╮
│ > what is being typed    │
╰──────────────────────────╯
mock  ~/project  main                 tips
              context: 1% (110/195k)
"""

from __future__ import annotations

from claude_status.core.controls import LOSES_TABS, Controls
from claude_status.screen.layout import Layout, MenuStyle
from claude_status.screen.parts import lines_until
from claude_status.screen.rules import ScreenRule, Sign

_BODY = lines_until("─{8}")  # the rest of one dialog
_FOOTER = r"(?:.*\n){1,2}?.*context: \d[^\n(]*(?:\([^)\n]*\)?)?\Z"
_ENDS_DIALOG = rf"^─{{8,}}\n{_FOOTER}"
_APPROVAL_KEYS = rf"^↑/↓ select · .*\n{_ENDS_DIALOG}"

_BOX = r"^╭─{8}.*\n[>!].*\n(?:(?!╰).*\n){0,30}╰─{8}.*\n"
_PROMPT = _BOX + _FOOTER
_PANELS = lines_until("[✨╭]", 60)  # its to-do list, queued prompts
_REST_OF_ITEM = lines_until(r"[●✗✨]\s|╭", 12)
_SPINNER = r"^[⠀-⣿🌑-🌘]"

RULES = (
    ScreenRule(
        "trust",
        Sign.START_DIALOG,
        rf"^(?P<detail>Trust this folder\?){_BODY}^Exit Kimi Code\..*\n(?:.*\n)?─{{8,}}\Z",
    ),
    ScreenRule(
        "login",
        Sign.START_DIALOG,
        rf"Run /login or /provider(?:(?!✨).*\n){{1,30}}?{_PROMPT}",
        "Log in",
    ),
    ScreenRule("plan", Sign.PLAN, rf"^▶ Ready to build with this plan\?{_BODY}{_APPROVAL_KEYS}"),
    ScreenRule(
        "command",
        Sign.PERMISSION,
        rf"^▶ Run this command\?{_BODY}^\$ (?P<detail>.*){_BODY}{_APPROVAL_KEYS}",
    ),
    ScreenRule("permission", Sign.PERMISSION, rf"^(?:▶ (?P<detail>.*\?){_BODY})?{_APPROVAL_KEYS}"),
    ScreenRule(
        "question",
        Sign.QUESTION,
        rf"^─{{8,}}\nquestion\n.*\n(?:\? )?(?P<detail>.*){_BODY}{_ENDS_DIALOG}",
    ),
    ScreenRule(
        "retry", Sign.RETRYING, rf"{_SPINNER} (?P<detail>Retrying \(\d+/\d+\)){_PANELS}{_PROMPT}"
    ),
    ScreenRule("compaction", Sign.COMPACTING, rf"Compacting context…{_REST_OF_ITEM}{_PROMPT}"),
    ScreenRule("turn", Sign.RUNNING, rf"{_SPINNER}{_PANELS}{_PROMPT}"),
    ScreenRule("interrupt", Sign.INTERRUPTED, rf"^Interrupted by user{_REST_OF_ITEM}{_PROMPT}"),
    ScreenRule("failure", Sign.FAILED, rf"^Error: (?P<detail>\[.*){_REST_OF_ITEM}{_PROMPT}"),
    ScreenRule("at rest", Sign.AT_REST, _PROMPT),
    ScreenRule("menu", Sign.OWN_MENU, rf"{_ENDS_DIALOG}|{_BOX}(?:.*\n){{0,12}}?{_FOOTER}"),
)

# Gaps in a command, and only there: the mark before each further line, and a last line that may
# be the command's description.
_IN_COMMAND = r"(?:^   · |\n {5}\S.*\n*\Z)(?![\s\S]*↑/↓ select)"

LAYOUT = Layout(
    box=(
        r"^ ╭.*╮\n │ (?:> |(?=! )|(?=  ))(?P<draft>.*(?:\n │.*)*)\n ╰.*╯"
        r"(?:\n(?! [╭─]).*){1,14}\Z"
    ),
    top=r"^ ─{8,}\n +(?:▶ .*\?|question)$",
    # A plan is drawn above its dialog.
    cut=rf"… \d+ more \w+ hidden|▶ Ready to build with|{_IN_COMMAND}",
    command=r"(?s)(?:^   \$ |\A(?=   · | {5}\S))(.*)",
    menus=(MenuStyle.NUMBERED,),
    pointers="▶→",
    field="Other|Reject with feedback|Revise",
    refusal=r"(?:Reject|Revise|Cancel)\b",
)
CONTROLS = Controls(
    clear=("C-c",),
    knows_pastes=True,
    shielded=r"\s*!",
    unfit=(LOSES_TABS,),
    folded=r"\[paste #\d+ [^\]]+\]",
    opens_field=True,
)
