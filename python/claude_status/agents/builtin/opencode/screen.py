"""What OpenCode draws. A dialog takes the place of the prompt box.

    ▣ Build · model · 13.2s          ends each answer. Version 2 has no ▣
    ┃ what is being typed
    ┃ Build · model
    ╹▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀
    ■■■⬝⬝⬝ esc interrupt             in a turn

In a wide pane, any line can go on with words of the sidebar. In a narrow one, the words of the last
line run into each other.
"""

from __future__ import annotations

from claude_status.core.controls import Controls, Unfit
from claude_status.screen.layout import Layout, MenuStyle
from claude_status.screen.parts import SPINNER, footer, lines_until
from claude_status.screen.rules import ScreenRule, Sign

_ENDED_2 = r"[^·\n]+· [^·\n]+· \d[\d.]*(?:ms|[smh])\b"
_BODY = lines_until(f"[▣╹]|{_ENDED_2}|─+ .*Compaction")
_BOX_END = r"^╹▀{8}.*\n"
_PROGRESS = r"(?:[■⬝]{3,}|\[⋯\])"
_FOOTER = footer(4)
_TURN = _BOX_END + _PROGRESS
_AT_REST = rf"{_BOX_END}(?!{_PROGRESS}){_FOOTER}"
_QUESTION_KEYS = rf"^.*enter (?:submit |confirm |toggle )?esc dis{footer(2)}"
_UNFINISHED = r"▣ [^·\n]+· [^·\n]+$"  # a turn's footer with no duration
# A single line below a command is the sidebar's: a command that ran would leave two.
_CALL_NOT_RUN = r"(?:[$→←✱⚙%◈] .*\n|\$ .*\n.*\n)"

RULES = (
    # This dialog lies over the first screen, whose last line ends in the version.
    ScreenRule(
        "login",
        Sign.START_DIALOG,
        r"Connect an? (?:provider|integration) esc.*\n(?:.*\n){0,40}.*\d+\.\d+\.\d+\Z",
        "Connect a provider",
    ),
    ScreenRule(
        "permission",
        Sign.PERMISSION,
        rf"^△ (?:Permission required|Always allow|Reject permission).*\n"
        r"(?:(?:# .*\n)?(?:(?!\$ ).*\n)?(?=\$ ))?"  # above a command: a heading, and the sidebar
        rf"(?:\S )?(?P<detail>.*)${_BODY}.*enter con{footer(2)}",
    ),
    ScreenRule(
        "plan",
        Sign.PLAN,
        rf"(?:switch to the build agent|^Ready to implement\?){_BODY}{_QUESTION_KEYS}",
        "Carry out the plan?",
    ),
    ScreenRule("question", Sign.QUESTION, rf"^(?P<detail>.+)\n1\. {_BODY}{_QUESTION_KEYS}"),
    ScreenRule("answers", Sign.QUESTION, _QUESTION_KEYS, "Submit the answers?"),
    ScreenRule("retry", Sign.RETRYING, rf"{_TURN}(?P<detail>[^■⬝\n]*?)\[retrying{_FOOTER}"),
    ScreenRule(
        "retry, version 2",
        Sign.RETRYING,
        rf"^⚠ Retry[^·]+· attempt \d+ · (?P<detail>.*)${_BODY}{_TURN}{_FOOTER}",
    ),
    ScreenRule(
        "compaction",
        Sign.COMPACTING,
        rf"^(?:▣ Compaction · |─+ {SPINNER} Compaction){_BODY}{_TURN}{_FOOTER}",
    ),
    ScreenRule("turn", Sign.RUNNING, _TURN + _FOOTER),
    ScreenRule("interrupt", Sign.INTERRUPTED, rf"· interrupted{_BODY}{_AT_REST}"),
    ScreenRule("refusal", Sign.INTERRUPTED, rf"^{_CALL_NOT_RUN}{_UNFINISHED}{_BODY}{_AT_REST}"),
    ScreenRule("failure", Sign.FAILED, rf"^(?P<detail>.+)\n{_UNFINISHED}{_BODY}{_AT_REST}"),
    ScreenRule(
        "failure, version 2",
        Sign.FAILED,
        rf"^Error: (?P<detail>.+)\n(?:(?!{_ENDED_2}).*\n){{0,5}}{_ENDED_2}{_BODY}{_AT_REST}",
    ),
    ScreenRule(
        "failed compaction",
        Sign.FAILED,
        rf"^─+ ✗ Compaction.*\n(?P<detail>.+)${_BODY}{_AT_REST}",
    ),
    ScreenRule("at rest", Sign.AT_REST, _AT_REST),
    ScreenRule("subagent", Sign.OWN_MENU, rf"Parent \S+ Prev \S+ Next{footer(2)}"),
)

LAYOUT = Layout(
    # The bar has a blank line above the draft, and another and the model below it.
    # On a low first screen, the folder is drawn over the start of its foot.
    box=(
        r"(?:\A|^(?! *┃).*\n) *┃.*\n(?P<draft> *┃.*(?:\n *┃.*)*?)\n *┃.*\n *┃.*\n"
        r"(?P<edge> *╹▀{8,}|  [~/].*?▀{8,}).*(?:\n(?! *╹).*){0,40}\Z"
    ),
    placeholder=r"Ask anything(?:…|\.\.\.) .*",
    has_cursor=True,
    menu=r"^ {4,}[A-Z][\w ]+ {4,}esc(?: |$)",  # the heading of a menu that lies over the box
    top=r"^(?! *┃).*\n(?= *┃)",
    # A scroll bar, or a command that fills its box: version 2 cuts that short with no mark.
    cut=r"^ *┃.*[▀▄█] *$|△ Permission required.*\n(?: *┃.*\n){10,}? *┃ +Allow once",
    menus=(MenuStyle.BUTTONS, MenuStyle.KEYED),
    field="Type your own answer",
)
CONTROLS = Controls(
    interrupt=("Escape", "Escape"),
    clear=("C-c",),
    knows_pastes=True,
    # OpenCode would attach a file whose path is all of a paste.
    paste_break=r"(?i)\A[^\n]*\.(?=(?:png|jpe?g|gif|webp|svg|pdf)\W*\Z)",
    unfit=(Unfit(r"\A\s*(?:exit|quit|:q)\Z", "it would take that for /exit"),),
    folded=r"\[Pasted ~\d+ lines?\]",
)
