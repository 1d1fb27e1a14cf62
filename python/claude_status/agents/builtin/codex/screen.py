"""What Codex draws. A dialog takes the place of the prompt box, and ends in a line of keys.

• Working (2s • esc to interrupt)     the status, unless text streams
  └ more about it
──────────────────────────
> what is being typed
──────────────────────────
the user's status line
← for agents · esc to interrupt       hints
"""

from __future__ import annotations

from claude_status.core.controls import Controls, FormKeys
from claude_status.screen.layout import Layout, MenuStyle
from claude_status.screen.parts import lines_until
from claude_status.screen.rules import ScreenRule, Sign

_BODY = lines_until("─{8}", 30) + ".*?"  # the rest of one dialog
_FIRST_CHOICE = r"\n(?:[›>] )?1\. "
_KEYS = r"enter [a-z]+ · esc [a-z]+(?: · \^c quit)?\Z"
_APPROVAL_KEYS = r"Press enter to confirm or esc to cancel(?: or \S+ to open thread)?\Z"
_START_HEADINGS = r"Trust this folder\?|Hooks need review|Update available|Try new model"

_REST_OF_ITEM = lines_until(r"[›•◦■]\s|─{8}", 8)
_QUEUED = r"(?:• (?:Queued|Messages to be).*\n(?:(?!─{8}).*\n){0,12}?)?"
_BORDERED = r"^─{8,}\n[›»].*\n(?:(?!─{8}).*\n){0,30}─{8,}\n"
# Once Codex knows the terminal's background, a shade takes the place of the borders.
_BOX = rf"(?:{_BORDERED}|^[›»](?! \d+\. ).*\n(?:(?![›•◦■]\s|─{{8}}).*\n){{0,30}}?)"
_FOOTER = r"(?:.*\n){0,2}?.*"
_PROMPT = (
    rf"{_BOX}(?!(?s:.*)esc (?:back|close)\Z){_FOOTER}"
    r"(?:[^\n]·|for agents|for shortcuts|to queue|to interrupt).*\Z"
)
_ENDS_STATUS = _REST_OF_ITEM + _QUEUED + _PROMPT

RULES = (
    ScreenRule(
        "start-up",
        Sign.START_DIALOG,
        rf"^(?:[›>] )?(?:1\. )?(?P<detail>{_START_HEADINGS}){_BODY}{_KEYS}",
    ),
    ScreenRule(
        "login",
        Sign.START_DIALOG,
        rf"^Welcome to Codex, OpenAI{_BODY}Press (?:enter to continue|esc to [a-z]+(?: back)?)\Z",
        "Log in",
    ),
    ScreenRule(
        "plan", Sign.PLAN, rf"^Implement this plan\?{_FIRST_CHOICE}.*\n(?:.*\n){{2,12}}?{_KEYS}"
    ),
    ScreenRule(
        "command",
        Sign.PERMISSION,
        rf"^Would you like to run{_BODY}^\$ (?P<detail>(?s:.+?)){_FIRST_CHOICE}Yes"
        rf"{_BODY}{_APPROVAL_KEYS}",
    ),
    ScreenRule(
        "permission",
        Sign.PERMISSION,
        rf"(?:^(?P<detail>(?:Would you like|Do you want) to [^?]{{1,200}}\?){_BODY})?"
        rf"{_FIRST_CHOICE}Yes{_BODY}{_APPROVAL_KEYS}",
    ),
    ScreenRule(
        "question",
        Sign.QUESTION,
        rf"^(?:Question|Field) \d+/\d+.*\n(?P<detail>(?s:.{{1,400}}?))\n(?:[›>] )?\d+\. {_BODY}"
        r"(?:esc to (?:interrupt|cancel)|navigate questions|enter to submit \w+)\Z",
    ),
    ScreenRule(
        "notes",
        Sign.QUESTION,
        r"^Question \d+/\d+.*\n(?P<detail>.*)(?s:.{1,6000})to clear notes \| enter to submit.*\Z",
    ),
    ScreenRule("retry", Sign.RETRYING, rf"^[•◦] (?P<detail>Reconnecting[^(\n]*){_ENDS_STATUS}"),
    ScreenRule("compaction", Sign.COMPACTING, rf"^[•◦] Compacting context{_ENDS_STATUS}"),
    # A narrow pane cuts the status short.
    ScreenRule("status", Sign.RUNNING, rf"^[•◦] .*(?:\(\d+[hms].*•|…$){_ENDS_STATUS}"),
    ScreenRule("turn", Sign.RUNNING, rf"{_BOX}{_FOOTER}(?:esc to interrupt|to queue).*\Z"),
    ScreenRule("interrupt", Sign.INTERRUPTED, rf"^■ Conversation interr{_REST_OF_ITEM}{_PROMPT}"),
    ScreenRule("failure", Sign.FAILED, rf"^■ (?P<detail>.*){_REST_OF_ITEM}{_PROMPT}"),
    ScreenRule("at rest", Sign.AT_REST, _PROMPT),
    ScreenRule(
        "menu", Sign.OWN_MENU, rf"{_KEYS}|{_BORDERED}(?:.*\n){{0,12}}.*\Z", identifies=False
    ),
)

# A long draft scrolls, but its first line on the screen always has the mark.
_DRAFT = r"^(?:[›»](?: |$)|(?=! ))(?P<draft>.*(?:\n(?:  .*)?$)*)"
LAYOUT = Layout(
    box=rf"{_DRAFT}\n(?:─{{8,}})?(?:\n  .*){{1,10}}\Z",
    low_box=rf"{_DRAFT}(?:\n─{{8,}})?\Z",
    placeholder="Ask Codex to do anything",
    has_cursor=True,
    menu=r"esc\s+(?:back|close)\Z",
    inserting=r"\bINSERT(?: ·.*)?\Z",
    top=r"^ *(?:(?:Would you like|Do you want) to |Question \d+/|Field \d+/)|^• Proposed Plan",
    cut=r"^ *\[… \d+ lines\].*|^ *Would you like to make the following",  # shows no diff
    command=r"(?s)^  \$ (.*)",
    edit=r"^  Would you like to make the following\s",
    clocks=r" \(\d+ unanswered\)| · auto-resolves in .*",
    menus=(MenuStyle.NUMBERED,),
    pointers="›>",
)
CONTROLS = Controls(
    clear=("C-c",),
    knows_pastes=True,
    paste_break=r"(?i)\A[^\n]*\.(?=(?:png|jpe?g|gif|webp)\W*\Z)",  # or Codex attaches an image
    shielded=r"\s*!",
    unfit=(),
    folded=r"\[Pasted Content \d+ chars\]",
    unknown_command=r"Unrecognized command '/NAME'",
    confirms_prompts=True,
    opens_field=True,
    hidden_field=r"(?s)\A(?!.*\n  › (?!\d+\. )).*to clear notes",
    takes_lines=True,
    form=FormKeys(),
)
