"""What Grok draws. The last line has hints, which a narrow pane cuts short.

⠧ Responding…      1.0s [stop]        the status, in a turn
╭────────────────────────╮
│ > what is being typed  │            a dialog takes its place
╰──────────────── model ─╯
Shift+Tab:mode  │  Ctrl+c:cancel
"""

from __future__ import annotations

from claude_status.core.controls import LOSES_TABS, Controls, Unfit
from claude_status.screen.layout import Layout, MenuStyle
from claude_status.screen.rules import ScreenRule, Sign

_BODY = r".*\n(?:.*\n){0,30}?"
_BOX = r"^╭─+(?: Stashed ─)?╮\n❯.*\n(?:(?!╰).*\n){0,30}╰─.*╯\n"
_HINTS = r"(?:[\w+/→]+:[a-z].*│|Logged in|.*Grok Build).*\Z"
_PROMPT = _BOX + _HINTS
_STOP = r".*\[stop\]\n"
_SCROLLBAR = r".*\n(?:█\n)*"

RULES = (
    ScreenRule(
        "trust",
        Sign.START_DIALOG,
        rf"^Do you trust the contents of{_BODY}No, quit n\nGrok Build \S+\Z",
        "Trust this folder?",
    ),
    ScreenRule(  # from the program's text: this dialog needs the network, and was not seen
        "login",
        Sign.START_DIALOG,
        rf"^(?:Waiting for (?:login|approval)|Paste your token){_BODY}.*ctrl\+q quit.*\Z",
        "Log in",
        identifies=False,
    ),
    ScreenRule("plan", Sign.PLAN, rf"(?:· plan approval ─╯\n|─╯\n(?=.*\ba:approve │)){_HINTS}"),
    ScreenRule(
        "permission",
        Sign.PERMISSION,
        rf"{_STOP}(?P<detail>(?s:.{{1,400}}?))\n(?:← →.*\n)?1 \([●○]\){_BODY}\d/\d:select.*\Z",
    ),
    ScreenRule(  # a low pane has no room for its menu
        "low permission",
        Sign.PERMISSION,
        rf"{_STOP}(?P<detail>.*)\n(?:.*\n){{0,9}}?\d/\d:select .*\Z",
    ),
    ScreenRule(
        "question",
        Sign.QUESTION,
        rf"^◆ Waiting on{_STOP}(?P<detail>.*){_BODY}.*Enter:\w+\n{_HINTS}",
    ),
    ScreenRule(
        "retry",
        Sign.RETRYING,
        rf"^[⠀-⣿] (?P<detail>.*(?:\([45]\d\d(?=…)|(?= \| Retrying))){_STOP}{_PROMPT}",
    ),
    ScreenRule("compaction", Sign.COMPACTING, rf"^[⠀-⣿] Compacting…{_STOP}{_PROMPT}"),
    ScreenRule("turn", Sign.RUNNING, rf"\[stop\]\n(?:.*\n){{0,6}}?{_PROMPT}"),
    ScreenRule("interrupt", Sign.INTERRUPTED, rf"^Turn cancelled by{_SCROLLBAR}{_PROMPT}"),
    ScreenRule(
        "failure",
        Sign.FAILED,
        rf"^(?P<detail>[A-Z][\w -]+\([45]\d\d\):[^█\n]*)(?:.*\n(?!❯|Worked for)){{0,4}}?"
        rf"{_SCROLLBAR}{_PROMPT}",
    ),
    ScreenRule("at rest", Sign.AT_REST, _PROMPT),
)

# A permission gets at most half of the pane, and lines that do not fit are left out with no mark.
_MAY_BE_CLIPPED = r"\A(?:.*\n){0,12}.*\[stop\]\n(?s:.*)\d/\d:select .*\Z"
_END_OF_COMMAND = r"(?<=\n)\Z"

LAYOUT = Layout(
    box=r"^ *╭─+(?: Stashed ─)?╮\n *│ ❯(?P<draft>.*(?:\n *│.*)*)\n *╰─.*╯(?:\n.*){1,3}\Z",
    placeholder="Build anything",
    menu=r"─ \[✗\] ─┐",  # covers the box. Without a menu, a paste always reaches the box
    # Grok folds a long command, shows nothing of an edit, and scrolls a plan.
    cut=rf"(?<= )…$|\.\.\. Ctrl-F to expand|Allow Edit to |█│|{_MAY_BE_CLIPPED}|{_END_OF_COMMAND}",
    command=r"\[stop\]\n+ *┃\n *┃  (?!Allow Edit to ).*\n((?: *┃  (?!← →)\S.*\n)+)",
    edit="Allow Edit to ",
    # All that is above the dialog, and hints that come and go with the pointer.
    clocks=r"(?s:\A.*\[stop\]\n(?=\n? *┃)|\A.*^(?= *╭─ plan\.md))|^ *┃  ← → .*\n?|^ *◆ .*",
    menus=(MenuStyle.KEYED, MenuStyle.LETTERS),
    field="Type your answer here|Request changes",
    refusal=r"(?:No|Never|Request changes)\b",
)
CONTROLS = Controls(
    interrupt=("C-c",),
    cancel="C-c",  # Esc would only move the focus to the conversation
    clear=("C-c",),
    knows_pastes=True,
    unfit=(LOSES_TABS, Unfit(r"\A\s*(?:exit|quit)\Z", "it would take that for /quit")),
    folded=r"\[Pasted: [\d.]+ \w+\]",
    confirms_prompts=True,
)
