"""What Claude Code draws. A dialog takes the place of the prompt box, and ends in a line of keys.

✻ Baked for 7s                    the last line about the turn
⎿ Tip: …                          tips, tasks and notices
──────────────────────────
> what is being typed
──────────────────────────
the user's status line
⏸ manual mode on · esc to interrupt
◯ a subagent                      more notices
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from claude_status.core.controls import LOSES_TABS, Controls, Unfit
from claude_status.screen.layout import Layout, MenuStyle
from claude_status.screen.parts import lines_until
from claude_status.screen.rules import ScreenRule, Sign

# Dialogs

_KEYS = r"(?:[Ee]sc|[Ee]nter) to (?:go )?[a-z]+(?: · \S+ to (?:disable )?[a-z]+){0,3}\Z"
_BODY = lines_until("[─▔]{8}") + ".*?"  # the rest of one dialog: the next has a border
_FIRST_CHOICE = r"\n(?:❯ )?1\. "
# The user's own menus have a border of their own, or else their command above them.
_NOT_ASKED_FOR = r"\A(?!(?s:.*)^(?:▔{8}|❯ /[\w-]+$))(?s:.*)"
_START_HEADINGS = (
    r"New MCP server found in this project|\d+ new MCP servers found"
    r"|Allow external CLAUDE\.md file imports\?|Detected a custom API key"
    r"|WARNING: Claude Code running in Bypass Permissions mode"
)
_PLAN_FILE = r"ctrl\+g to edit in [^·]{1,40}· \S+(?:\n\S+){0,3}?(?<=\.md|m\nd)"

# The prompt box

_SPINNER = r"^[·✢✳✶✻✽*] "
_TIPS = r".*\n(?:(?![●⏺✻∷]\s|─{8}).*\n|●.*/effort\n){0,16}?"
_TIPS_ONLY = r".*\n(?:(?![●⏺✻∷❯]\s|─{8}).*\n|●.*/effort\n){0,16}?"  # no prompt has followed
_BOX = r"^(?:─{8}.*\n[❯!]|─+ ↑ \d+ more ─).*\n(?:(?!─{8}).*\n){0,30}─{8,}\n"
_EMPTY_BOX = r"^─{8}.*\n❯\n─{8,}\n"
_STATUS_LINE = r"(?:(?!─{8}.*\n❯.*\n(?:.*\n){0,30}?─{8}).*\n){0,24}?"  # with no other box in it
_MODE = r"(?:-- \w+ -- )?(?:[⏸⏵]+ [\w'’]+(?: \w+)? on\b|(?=\? for shortcuts|esc to interrupt))"
# Anything but the prompt of a shell or pager, or the words with which Claude exits.
_NOT_CLAUDES = r"[:~^]|Resume this|.*(?:[$#>❯]|(?<!\d)%|\(END\))(?:\s|\Z)"
_NOTICES = rf".*(?:\n(?!{_NOT_CLAUDES}).*){{0,12}}\Z"
_PROMPT = _BOX + _STATUS_LINE + _MODE + _NOTICES
_SPINS = rf"{_SPINNER}[^·\n]+…(?: \(|$){_TIPS}{_PROMPT}"
# The cause can wrap, but the spinner's line is the last that starts with a mark.
_RETRY = (
    rf"{_SPINNER}(?P<detail>.+(?:\n(?![·✢✳✶✻✽*●⏺∷❯!⎿]\s).+){{0,2}}?)"
    r" · (?:[Rr]etrying\b|will retry in|next try in)"
)
# What is typed into the box under the list of agents starts another session.
_LIST = r"^❯\sdescribe a task for a new session\n─{8,}\n"
_TIME_TAKEN = r"^✻ \S+ for \d"
_ENDS_TURN = rf"{_TIPS_ONLY}(?:{_TIME_TAKEN}{_TIPS_ONLY})?{_PROMPT}"

# A dialog that opens while the user types waits above the box, with a hint in place of its keys.
_HELD = rf"^(?:Send or clear your message to|You can answer in a moment){_TIPS_ONLY}{_PROMPT}"

# While text streams and the user types, nothing on the screen tells whether a turn runs.
TYPING = ScreenRule("prompt box", Sign.OWN_MENU, _PROMPT)
WAITING = ScreenRule("subagents", Sign.RUNNING, rf"^✻ Waiting for \d{_TIPS_ONLY}{_PROMPT}")

# A command such as /context looks like a turn, and so does a skill until its first output.
COMMAND = ScreenRule(
    "slash command",
    Sign.RUNNING,
    rf"^❯ /[\w:-]+(?=\s).*\n(?:(?![●⏺∷❯!]\s|─{{8}}).*\n){{0,6}}?{_SPINS}",
)
HALT = ScreenRule(
    "auto mode",
    Sign.QUESTION,
    r"^[Ee]nter to stay in auto mode · [^·]{1,80}· [Ee]sc to cancel\Z",
    "Auto mode can't check actions in this session",
)

# The panel of /btw. It can open in a turn, so only the reader can tell what it means.
_ASIDE = r"^/btw\s.*\n(?:.*\n){0,12}?"
_ASIDE_KEYS = r"(?:\S+ to [^·]{1,20}· ){0,6}[Ee]sc to close\Z"
ASIDE_RUNS = ScreenRule(
    "side question", Sign.OWN_MENU, rf"{_SPINNER}Answering…\n{_ASIDE_KEYS}", identifies=False
)
ASIDE_RETRIES = ScreenRule(
    "side question's retry",
    Sign.OWN_MENU,
    rf"{_ASIDE}{_RETRY}.*\n(?:.*\n){{0,2}}?{_ASIDE_KEYS}",
    identifies=False,
)
ASIDES = (
    ASIDE_RUNS,
    ASIDE_RETRIES,
    ScreenRule(
        "side question's end",
        Sign.OWN_MENU,
        r"^(?:\((?P<detail>API error: (?s:.{1,400}?))\)\n)?"
        rf"(?:\S+ to [a-z]+ · ){{0,3}}c to copy · {_ASIDE_KEYS}",
        identifies=False,
    ),
)

RULES = (
    ScreenRule(
        "trust",
        Sign.START_DIALOG,
        rf"^(?:❯ )?(?:\d\. )?Yes, I trust this folder{_BODY}{_KEYS}",
        "Trust this folder?",
    ),
    ScreenRule("start-up", Sign.START_DIALOG, rf"^(?P<detail>{_START_HEADINGS}){_BODY}{_KEYS}"),
    ScreenRule(
        "login",
        Sign.START_DIALOG,
        rf"{_NOT_ASKED_FOR}^(?:Select login method:{_FIRST_CHOICE}Claude account[^$]{{0,300}}"
        r"(?:Vertex AI|billing)|Paste code here if prompted >)(?:\n[Ee]sc to cancel)?\Z",
        "Log in",
    ),
    ScreenRule(
        "theme",
        Sign.START_DIALOG,
        rf'{_NOT_ASKED_FOR}"Hello, Claude!"{_BODY}(?:{_KEYS}|ctrl\+t to disable\)\Z)',
        "Choose a theme",
    ),
    ScreenRule(
        "security notes",
        Sign.START_DIALOG,
        rf"^Security notes:\n1\. Claude{_BODY}Press Enter to continue…?\Z",
        "Security notes",
    ),
    ScreenRule(
        "plan",
        Sign.PLAN,
        rf"(?:Would you like to proceed|Claude wants to exit plan mode)\??{_FIRST_CHOICE}Yes{_BODY}"
        rf"(?:{_KEYS}|{_PLAN_FILE}\Z|with this feedback\Z|^(?:❯ )?2\. No\Z)",
    ),
    ScreenRule(
        "command",
        Sign.PERMISSION,
        rf"^Bash command{_BODY}^╌{{8,}}\n(?P<detail>[^╌]{{1,600}})\n╌{_BODY}"
        rf"^Do you want to proceed\?{_FIRST_CHOICE}Yes{_BODY}(?:{_KEYS}|{_HELD})",
    ),
    ScreenRule(
        "permission",
        Sign.PERMISSION,
        rf"^(?P<detail>Do you want to [^?]{{1,300}}\?){_FIRST_CHOICE}Yes{_BODY}"
        rf"(?:{_KEYS}|{_HELD}|Claude what to do differently \(esc\)\Z)",
    ),
    ScreenRule(
        "question",
        Sign.QUESTION,
        r"^(?:Ask |(?:← )?[☐☒] ).*\n(?P<detail>(?s:.{1,400}?))"
        rf"{_FIRST_CHOICE}{_BODY}(?:─{{8,}}\n.*Chat about this{_BODY})?(?:{_KEYS}|{_HELD})",
    ),
    ScreenRule(
        "dialog behind a draft",
        Sign.QUESTION,
        rf"^Claude has a question for you\. It shows once you send or clear{_TIPS_ONLY}{_PROMPT}",
        "It shows once you send or clear what you are typing",
    ),
    ScreenRule(
        "answers",
        Sign.QUESTION,
        rf"{_FIRST_CHOICE}Submit answers\n(?:❯ )?2\. Cancel(?:\Z|{_BODY}{_KEYS})",
        "Submit the answers?",
    ),
    ScreenRule(
        "MCP form",
        Sign.QUESTION,
        rf"^(?P<detail>MCP server “[^”]{{1,80}}” requests your input){_BODY}{_KEYS}",
    ),
    HALT,
    ScreenRule(
        "another start-up dialog",
        Sign.START_DIALOG,
        rf"{_NOT_ASKED_FOR}^[Ee]nter to confirm · [Ee]sc to [a-z]+\Z",
        "A dialog holds up the start",
        identifies=False,
    ),
    ScreenRule("retry", Sign.RETRYING, _RETRY + _TIPS + _PROMPT),
    ScreenRule("compaction", Sign.COMPACTING, rf"{_SPINNER}Compacting conv{_TIPS}{_PROMPT}"),
    COMMAND,
    ScreenRule("list of agents", Sign.OWN_MENU, _LIST + _NOTICES, identifies=False),
    ScreenRule("turn", Sign.RUNNING, rf"{_BOX}{_STATUS_LINE}{_MODE}.*esc to i{_NOTICES}"),
    ScreenRule("spinner", Sign.RUNNING, _SPINS),
    WAITING,
    ScreenRule(
        "failure",
        Sign.FAILED,
        r"^[∷●⏺⎿] (?P<detail>(?:API Error|Invalid API key|Please run /login|Not logged in"
        rf"|Credit balance|You.ve hit your).*){_ENDS_TURN}",
    ),
    ScreenRule(
        "interrupt",
        Sign.INTERRUPTED,
        rf"^[∷●⏺⎿] (?:Interrupted ·|(?:User )?(?:[Rr]ejected |[Dd]eclined to answer)){_ENDS_TURN}",
    ),
    ScreenRule("end of a turn", Sign.AT_REST, _TIME_TAKEN + _TIPS_ONLY + _PROMPT),
    # These come after the place of `esc to interrupt`, so a narrow pane has not cut that off.
    ScreenRule(
        "at rest",
        Sign.AT_REST,
        rf"{_BOX}{_STATUS_LINE}{_MODE}.*(?:\? for|· [←↓]){_NOTICES}",
    ),
    ScreenRule(
        "at rest, with no hint",
        Sign.AT_REST,
        rf"{_EMPTY_BOX}{_STATUS_LINE}{_MODE}(?: \(shift\+tab to cycle\))?${_NOTICES}",
    ),
    TYPING,
    *ASIDES,
    ScreenRule("menu", Sign.OWN_MENU, _KEYS, identifies=False),
)

_BORDER = r"─+(?: [↑↓] \d+ more )?─{8}.*"
LAYOUT = Layout(
    panel_edge="│",  # of its list of changed files
    # A long draft scrolls its mark away, and a low pane loses the foot of the box.
    box=(
        rf"^(?:{_BORDER}\n(?:❯[\xa0 ]|❯$|(?=![\xa0 \n]))|─+ ↑ \d+ more ─.*\n)"
        rf"(?P<draft>.*(?:\n(?:  .*)?$)*?)(?:\n{_BORDER}(?:\n(?:  .*)?$){{0,40}})?\Z"
    ),
    menu=rf"^▔{{8}}|{_LIST}",
    inserting=r"^ *-- (?:INSERT|VISUAL(?: LINE)?) --",
    holds_dialogs=True,
    top=r"^─{8}.*\n(?! *(?:❯ )?\d\. Chat about| *Would you like to pro)|^ *Here is Claude.s plan",
    cut=r"^ *[↑↓] \d+ more lines?$|… \+\d+ lines",
    command=r"(?s)(?:^╌{8,}\n|\A(?!─))([^╌]*)^╌{8,}\n(?:[^╌]*\n)? Do you want to proceed",
    edit=r"^ Do you want to (?:make\s+this\s+edit|create|overwrite)\s",
    menus=(MenuStyle.NUMBERED, MenuStyle.POINTED),
    pointers="❯",
    field=r"Type something(?: else|\.)?|Tell Claude what to change(?: shift\+tab .*)?",
)
CONTROLS = Controls(
    clear=("C-c",),
    submit=("Enter", "C-x Enter"),  # the chord works whatever Enter is bound to
    knows_pastes=True,
    paste_break=r"(?i)\.(?=(?:png|jpe?g|gif|webp)\b)",  # or Claude sees an image there
    paste_size=700,
    paste_lines=3,
    paste_rows=10,
    shielded=r"\s*!",
    unfit=(
        LOSES_TABS,
        Unfit(r"\A\s*(?:exit|quit|:w?q!?)\Z", "it would take that for /exit"),
        Unfit("[\u200b\u202a-\u202e\u2060-\u2069\ufeff]", "it would drop the invisible characters"),
    ),
    folded=r"\[Pasted text #\d+(?: \+\d+ lines?)?\]",
    unknown_command=r"Unknown (?:command|skill): /?NAME\b",
    confirms_prompts=True,
)


def new_draft(screen: str) -> str:
    """What is in the prompt box, without white space. Empty if the conversation shows it too."""
    parts = ["".join(part.split()) for part in re.split("─{8,}", screen)]
    if len(parts) < 3 or not parts[-2].startswith("❯") or parts[-2] in "".join(parts[:-2]):
        return ""
    return parts[-2].removeprefix("❯")


def which_dialog(screen: str, details: Sequence[str]) -> int:
    """The index of the dialog that shows, by its command or its file's name. 0 if in doubt."""
    box = "".join(re.split("─{8,}", screen)[-1].split())
    ends = ["".join(detail.rstrip("…").split()).rpartition("/")[2] for detail in details]
    return next((index for index, end in enumerate(ends) if end in box), 0)
