"""What Gemini CLI draws. A dialog is a box that takes the place of all this:

⠋ Thinking... (esc to cancel, 2s)      ? for shortcuts
──────────────────────────
Shift+Tab to accept edits              1 Background process
▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄             only with true colour
> what is being typed
▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀
the footer
"""

from __future__ import annotations

from claude_status.core.controls import Controls, FormKeys, Unfit
from claude_status.screen.layout import Layout, MenuStyle
from claude_status.screen.parts import SPINNER, footer, lines_until
from claude_status.screen.rules import ScreenRule, Sign

_BOX_END = r"╰─+╯(?:\nPress Ctrl\+O.*)?\Z"
_REST_OF_BOX = lines_until("╰") + _BOX_END
_FIRST_CHOICE = r"^(?:● )?1\. "
_ALLOW = rf"{_FIRST_CHOICE}Allow once{_REST_OF_BOX}"

_MODE = r"(?:Shift\+Tab to|(?:auto-accept edits|plan) Shift\+Tab|YOLO Ctrl\+Y|shell mode enabled)"
_TYPED = r"[>!*](?: |$)(?:.*\n(?:(?![▀─]{8}).*\n){0,20}?[▀─]{8})?"
_PROMPT = rf"^─{{8,}}\n(?:\[\w+\] )?{_MODE}{lines_until('[>!*] ', 5)}{_TYPED}{footer(12)}"
_STATUS = lines_until("[>✦─]", 2) + _PROMPT  # follows the start of the status line
_LAST_MESSAGE = lines_until("[>✦─]", 14) + _PROMPT

_START_HEADINGS = (
    r"Do you trust the (?:files in this folder(?=\? Trusting)|following folders)"
    r"|New Agents Discovered"
    r"|Do you want to connect .{1,40} to Gemini CLI|Do you want to accept and load these policies"
)
_LOGIN = (
    r"How would you like to authenticate for this project|Waiting for auth"
    r"|Opening authentication page|Press R to restart, or Esc to choose"
    r"|\(Press Enter to submit, Esc to cancel, Ctrl\+C to clear stored"
)
_RETRY = r"This is taking a bit longer|Trying to reach [^(\n]+|Rate limit reached"
QUIET = ScreenRule("quiet shell", Sign.RUNNING, rf"^(?:\S )?! Shell awaiting{_STATUS}")

RULES = (
    ScreenRule(
        "start-up", Sign.START_DIALOG, rf"^(?P<detail>(?:{_START_HEADINGS})\??){_REST_OF_BOX}"
    ),
    ScreenRule("login", Sign.START_DIALOG, rf"(?:{_LOGIN}){_REST_OF_BOX}", "Log in"),
    ScreenRule(
        "permission",
        Sign.PERMISSION,
        rf"^╭─+╮\n\? (?P<detail>.+)${lines_until('[>✦] ', 60)}{_ALLOW}",
    ),
    ScreenRule("long permission", Sign.PERMISSION, _ALLOW),
    ScreenRule(
        "plan",
        Sign.PLAN,
        rf"(?:{_FIRST_CHOICE}Yes, automatically accept edits|Ctrl\+G to edit plan){_REST_OF_BOX}",
        "Ready to start implementation?",
    ),
    ScreenRule("question", Sign.QUESTION, rf"^Answer Questions\n(?P<detail>.+)${_REST_OF_BOX}"),
    ScreenRule("long question", Sign.QUESTION, rf"^Enter to (?:select|submit) · {_REST_OF_BOX}"),
    ScreenRule(
        "usage limit",
        Sign.QUESTION,
        r"^(?P<detail>Usage limit reached for [^╰]{1,60}?\.(?: Access resets at [^.]{1,30}\.)?)$"
        rf"{lines_until('╰')}{_FIRST_CHOICE}{_REST_OF_BOX}",
    ),
    ScreenRule(
        "quota",
        Sign.QUESTION,
        rf"{_FIRST_CHOICE}(?:Keep trying|Switch to gemini){_REST_OF_BOX}",
        "The model is not available. Keep trying?",
    ),
    ScreenRule("loop", Sign.QUESTION, rf"(?P<detail>A potential loop was detected){_REST_OF_BOX}"),
    ScreenRule("retry", Sign.RETRYING, rf"^(?:{SPINNER} )?(?P<detail>{_RETRY}){_STATUS}"),
    ScreenRule("compression", Sign.COMPACTING, rf"^{SPINNER} Compressing chat{_STATUS}"),
    QUIET,
    ScreenRule(
        "focused shell", Sign.RUNNING, rf"\(Shift\+Tab to unfocus\){lines_until('╰', 99)}╰{_STATUS}"
    ),
    # These hide the usual status, in a turn and outside one.
    ScreenRule(
        "other work",
        Sign.OWN_MENU,
        rf"^\S (?:Executing Hook|Connecting to|Initializing|Resuming){_STATUS}",
    ),
    ScreenRule("turn", Sign.RUNNING, rf"(?:^{SPINNER} |\(esc to cancel, \d){_STATUS}"),
    ScreenRule("failure", Sign.FAILED, rf"^✕ (?P<detail>\[API Error.*)${_LAST_MESSAGE}"),
    ScreenRule("interrupt", Sign.INTERRUPTED, rf"^\S Request cancelled\.{_LAST_MESSAGE}"),
    ScreenRule("at rest", Sign.AT_REST, _PROMPT),
    ScreenRule("menu", Sign.OWN_MENU, _BOX_END, identifies=False),
)

LAYOUT = Layout(
    # An earlier prompt has the same look, but no line about the mode above it.
    box=(
        rf"^─{{8,}}\n *(?:\[\w+\] +)?{_MODE}.*\n(?: .*\n|\n){{0,4}}?(?:[▄─]{{8,}}\n)?"
        r" (?:[>*](?: |$)|(?=! ))(?P<draft>.*(?:\n(?:   .*)?$)*?)"
        r"(?:\n[▀─]{8,})?(?:\n ?\S.*(?:\n(?![─╭│]).*){0,14})?\Z"
    ),
    # A long draft pushes that line, and then its own start, off the top.
    low_box=(
        r"\A(?:(?:.*\n)?[▄─]{8,}\n [>*] | [>*] |(?=   \S))(?P<draft>.*(?:\n(?:   .*)?$)*?)"
        r"\n[▀─]{8,}(?:\n(?![─▄╭│✦]).*){1,3}\Z"
    ),
    placeholder=r"(?:Type your message or @path/to/file|Press '(?:i|Esc)' for \w+ mode\.)",
    inserting=r"^ *\[INSERT\] ",
    top=r"^╭─+╮$",
    cut=r"\.\.\. (?:first |last )?\d+ (?:lines? )?hidden.*",
    command=r"(?s)^│ ╭─+╮ │\n(.*)^│ ╰─+╯ │\n│ Allow execution",
    edit=r"^│ Apply this change\?",
    menus=(MenuStyle.NUMBERED,),
    pointers="●",
    field=r"Enter a custom value|Type your feedback\.\.\.",
)
CONTROLS = Controls(
    clear=("C-c",),
    submit=("Enter", "Enter"),  # on a busy machine the first can still count as a newline
    enter_pause=0.15,
    knows_pastes=True,
    # Gemini would put an `@` before a path that is all of a paste.
    paste_break=r"\A\s*[/~.](?=[^\n]*\Z)",
    shielded=r"\s*!",
    unfit=(Unfit(r"\A\s*(?:exit|quit)\Z", "it would take that for /quit"),),
    folded=r"\[Pasted Text: \d+ \w+\]",
    unknown_command=r"Unknown command: /NAME\b",
    confirms_prompts=True,
    form=FormKeys(toggle="Enter", extra_items=1, done=r"● +Done\b", review="Review your answers"),
)
