"""What Grok draws. The last line has hints, which a narrow pane cuts short.

⠧ Responding…      1.0s [stop]        the status, in a turn
╭────────────────────────╮
│ > what is being typed  │            a dialog takes its place
╰──────────────── model ─╯
Shift+Tab:mode  │  Ctrl+c:cancel
"""

from __future__ import annotations

from claude_status.screen.rules import ScreenRule, Sign

_BODY = r".*\n(?:.*\n){0,30}?"
_BOX = r"^╭─+╮\n❯.*\n(?:(?!╰).*\n){0,30}╰─.*╯\n"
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
    ScreenRule(  # its words are those in the program; it needs the network, and was not seen
        "login",
        Sign.START_DIALOG,
        rf"^(?:Waiting for (?:login|approval)|Paste your token){_BODY}.*ctrl\+q quit.*\Z",
        "Log in",
        identifies=False,
    ),
    ScreenRule("plan", Sign.PLAN, rf"· plan approval ─╯\n{_HINTS}"),
    ScreenRule(
        "permission",
        Sign.PERMISSION,
        rf"{_STOP}(?P<detail>(?s:.{{1,400}}?))\n(?:← →.*\n)?1 \([●○]\){_BODY}\d/\d:select.*\Z",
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
