"""What Copilot CLI draws. A dialog takes the place of the prompt box, and ends in a line of keys.

~/project [⎇ main]
──────────────────────────
> what is being typed
──────────────────────────
● Working · esc esc interrupt         at rest: the mode, and hints
"""

from __future__ import annotations

from claude_status.core.controls import Controls, FormKeys
from claude_status.screen.layout import Layout, MenuStyle
from claude_status.screen.parts import lines_until
from claude_status.screen.rules import ScreenRule, Sign

_BODY = lines_until("╰", 30)  # the rest of one dialog
_FIRST_CHOICE = r"\n(?:❯ ?)?1\. "
_KEYS = r"↑/↓ to navigate · [^╰]{0,80}esc to cancel\n╰─+╯\Z"

_REST_OF_ITEM = r".*\n(?:(?![●○✗❯$]\s|─{8}).*\n){1,8}?"  # the last is the folder
_BOX = r"^─{8,}\n❯.*\n(?:(?!─{8}).*\n){0,30}─{8,}\n"
_BUSY = rf"{_BOX}.*(?:[●○◉◎] (?:Working|Waiting for)|esc esc).*\Z"
_PROMPT = rf"{_BOX}(?:.*· )?(?:Interactive|Plan|Autopilot) · .*\Z"

DRAFT_AT_REST = ScreenRule("at rest, with a draft", Sign.AT_REST, rf"(?=^─{{8,}}\n❯.){_PROMPT}")
RULES = (
    ScreenRule(
        "trust",
        Sign.START_DIALOG,
        rf"^Do you trust the files in this folder\?{_BODY}{_KEYS}",
        "Trust this folder?",
    ),
    ScreenRule(
        "login",
        Sign.START_DIALOG,
        rf"^Please use /login to sign in{_REST_OF_ITEM}{_PROMPT}",
        "Log in",
    ),
    ScreenRule(
        "plan", Sign.PLAN, rf"{_FIRST_CHOICE}(?:Accept plan|Enable all permissions){_BODY}{_KEYS}"
    ),
    ScreenRule(
        "permission",
        Sign.PERMISSION,
        rf"^(?P<detail>Do you want to [^?]{{1,300}}\?){_FIRST_CHOICE}Yes{_BODY}{_KEYS}",
    ),
    # A low pane has room only for the last choices.
    ScreenRule(
        "long plan",
        Sign.PLAN,
        rf"^(?:❯ ?)?\d\. (?:Suggest changes|Exit to Interactive){_BODY}{_KEYS}",
    ),
    ScreenRule(
        "long permission", Sign.PERMISSION, rf"^(?:❯ ?)?\d\. No, and tell Copilot{_BODY}{_KEYS}"
    ),
    ScreenRule(
        "question",
        Sign.QUESTION,
        rf"^Copilot needs information\.\n(?P<detail>.*){_BODY}"
        rf".*esc cancel\n─{{8,}}(?:\n{_BOX[1:-2]})?\Z",
    ),
    ScreenRule(
        "long question",
        Sign.QUESTION,
        rf"ctrl\+d decline · esc cancel\n─{{8,}}(?:\n{_BOX[1:-2]})?\Z",
    ),
    ScreenRule(
        "retry", Sign.RETRYING, rf"^● (?P<detail>.*(?:\n[^●\n]*)?) Retrying{_REST_OF_ITEM}{_BUSY}"
    ),
    ScreenRule(
        "compaction",
        Sign.COMPACTING,
        rf"^[●○◉◎] Compacting conv{_REST_OF_ITEM}(?:{_BUSY}|{_PROMPT})",
    ),
    ScreenRule("turn", Sign.RUNNING, _BUSY),
    ScreenRule("interrupt", Sign.INTERRUPTED, rf"^● Operation cancelled{_REST_OF_ITEM}{_PROMPT}"),
    ScreenRule("failure", Sign.FAILED, rf"^✗ (?P<detail>.*){_REST_OF_ITEM}{_PROMPT}"),
    DRAFT_AT_REST,
    ScreenRule("at rest", Sign.AT_REST, _PROMPT),
    ScreenRule("menu", Sign.OWN_MENU, rf"esc to cancel(?:\n╰─+╯)?\Z|{_BOX}.*\Z", identifies=False),
)

LAYOUT = Layout(
    box=(
        r"^(?!─).*\n─{8,}\n(?:❯(?: |$)|(?=[! ] ))(?P<draft>.*(?:\n(?:  .*)?$)*?)"
        r"\n─{8,}(?:\n(?!─{8}).*){1,14}\Z"
    ),
    inserting=r"^─{8,}\n.*-- INSERT --",
    commanding=r"^─{8,}\n.*-- NORMAL --",
    top=r"^╭─+╮$|^ Copilot needs information",
    cut=r"\b\d+ (?:more )?lines? (?:hidden|more)\b|\.\.\. \(?\d+ more",
    command=r"(?s)(?:^│ ╭─+╮ │\n|\A(?=[^╭]*\Z))(?:.*?\n)??((?:│ │[^\n]*\n)+)│ ╰─+╯ │",
    edit=r"^│ Do you want to (?:create|update|edit)\s",
    menus=(MenuStyle.NUMBERED, MenuStyle.POINTED),
    pointers="❯",
    field=r"No, and tell Copilot what to do differently.*|Suggest changes|Other \(type your .*",
)
CONTROLS = Controls(
    interrupt=("Escape", "Escape"),
    clear=("C-c",),
    knows_pastes=True,
    # Copilot would attach a file whose path is all of a paste.
    paste_break=r"(?i)\A[^\n]*\.(?=(?:png|jpe?g|gif|webp|pdf)\W*\Z)",
    most_bytes=20_000,
    folded=r"\[Paste #\d+ - \d+ lines?\]",
    unknown_command=r"Unknown command: /NAME\b",
    confirms_prompts=True,
    form=FormKeys(),
)
