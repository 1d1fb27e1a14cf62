"""What Qwen Code draws. A tool's dialog takes the place of the prompt box.

.. A phrase (2s · esc to cancel)      during a turn
──────────────────────────
> what is being typed
──────────────────────────
➜ project · git:(main) · model
⏸ Ask permissions (shift + tab to cycle)
"""

from __future__ import annotations

from claude_status.core.controls import Controls, Unfit
from claude_status.screen.layout import Layout, MenuStyle
from claude_status.screen.parts import lines_until
from claude_status.screen.rules import ScreenRule, Sign

_BODY = lines_until("─{8}", 30)  # the rest of one dialog
_WAITS = r"^[⠀-⣿] Waiting for user confirmation\.\.\.\Z"
_FIRST_CHOICE = r"\n(?:[›❯] )?(?:\[.\] )?1\. "

_BOX = r"^─{8}.*\n[>*!].*\n(?:(?!─{8}).*\n){0,30}─{8,}\n"
_HINTS = r"\(shift \+ tab|Enter to steer|Press \S+ again"
_FOOTER = rf"(?:.*\n){{0,2}}?.*(?:{_HINTS}).*(?:\n.*(?:cycle\)|used))?"
_AGENTS = r"(?:\n\S{0,2}\s?main(?:\n[^\w\n]\ufe0e?\s.*){1,12})?"  # background agents
_PROMPT = rf"{_BOX}{_FOOTER}{_AGENTS}\Z"
_REST_OF_ITEM = lines_until("[>◆✓✕●]|─{8}", 8)
_NOTES = r"(?:(?![>◆✓✕]|─{8}).*\n){0,8}?"  # such as those of a queued /model
_ENDS_STATUS = rf"esc to cancel\){_REST_OF_ITEM}{_PROMPT}"

RULES = (
    ScreenRule(
        "trust",
        Sign.START_DIALOG,
        rf"^(?P<detail>Do you trust this folder\?){_BODY}.*Don't trust.*\n╰─+╯?\Z",
    ),
    ScreenRule(
        "login",
        Sign.START_DIALOG,
        r"^Terms of Services and Privacy Notice:\nhttps://qwenlm.*\n(?:.*\n){0,2}?└─+┘?\Z",
        "Log in",
    ),
    ScreenRule("plan", Sign.PLAN, rf"Would you like to proceed\?{_FIRST_CHOICE}{_BODY}{_WAITS}"),
    ScreenRule(
        "question",
        Sign.QUESTION,
        rf"^(?P<detail>.*){_FIRST_CHOICE}{_BODY}↑/↓: Navigate{_BODY}{_WAITS}",
    ),
    ScreenRule(
        "permission",
        Sign.PERMISSION,
        rf"(?:^\?\ufe0e? (?P<detail>[^←\n]*){_BODY})?(?:[›❯] )?1\. Yes{_BODY}{_WAITS}",
    ),
    ScreenRule(
        "retry",
        Sign.RETRYING,
        rf"(?P<detail>Retrying) in \d+{_REST_OF_ITEM}.*{_ENDS_STATUS}",
    ),
    ScreenRule(
        "compaction",
        Sign.COMPACTING,
        rf"Compressing chat history\n(?:.*\n){{0,3}}?.*{_ENDS_STATUS}",
    ),
    ScreenRule("turn", Sign.RUNNING, _ENDS_STATUS),
    ScreenRule(
        "interrupt",
        Sign.INTERRUPTED,
        rf"^●\ufe0e? (?:Request|Command) cancelled\.\n{_NOTES}{_PROMPT}",
    ),
    ScreenRule("failure", Sign.FAILED, rf"^✕\ufe0e? (?P<detail>.*){_REST_OF_ITEM}{_PROMPT}"),
    ScreenRule("at rest", Sign.AT_REST, _PROMPT),
)

_BLANK = r"[ │█]*\n"  # but for the scroll bar
_COMMAND = r"(?:(?: {5}.*|[ │█]{0,4})\n)+"

LAYOUT = Layout(
    box=(
        r"^─{8}.*\n(?:[>*](?: |$)|(?=! ))(?P<draft>.*(?:\n(?!─{8}).*)*)\n─{8,}"
        r"(?:\n(?!─{8}).*){1,20}\Z"
    ),
    placeholder=r"\u200b|Type your message or @path/to/file",  # the first stands for the cursor
    has_cursor=True,
    inserting="-- INSERT --",
    top=r"^  \?\ufe0e? \S",
    # Qwen drops characters where it wraps a command, so there each line ends in a gap.
    cut=rf"\.\.\. (?:first|last) \d+ lines? hidden.*|\n(?={_COMMAND}\Z)",
    command=rf"(?:\A|^{_BLANK})({_COMMAND}) +Allow execution of",
    edit=r"Apply this change\?",
    menus=(MenuStyle.NUMBERED,),
    field=r"(?:> )?Type something\.\.\.",
)
CONTROLS = Controls(
    clear=("C-c",),
    knows_pastes=True,
    # Qwen would put an `@` before a path that is all of a paste.
    paste_break=r"\A\s*(?:[/~.](?=.{1,500}\Z)|\w(?=\S{1,500}\Z))",
    shielded=r"\s*!",
    unfit=(Unfit(r"\A\s*(?:exit|quit|:w?q!?)\Z", "it would take that for /quit"),),
    folded=r"\[Pasted Content \d+ chars\](?: #\d+)?[ \u200b]*",
    unknown_command=r"Unknown command: /NAME\b",
)
