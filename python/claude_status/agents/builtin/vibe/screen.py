"""What Mistral Vibe draws. A narrow pane cuts its lines short.

  ⎣ a notice about the turn
⠇ Generating… (3s Esc/Ctrl+C to interrupt)
──────────────────── ask ─
> what is being typed                 a dialog takes its place
──────────────────────────
~/project [PID 31601]     110/200k tokens (0%)
"""

from __future__ import annotations

from claude_status.core.controls import Controls, Unfit
from claude_status.screen.layout import Layout, MenuStyle
from claude_status.screen.rules import ScreenRule, Sign

_BODY = r".*\n(?:.*\n){0,30}?"
_FOOTER = r".*(?:\[PID \d|\d/\w+ tokens).*\Z"
_KEYS = rf"↑↓/jk navigate.*\n└─+┘\n{_FOOTER}"
_FIRST_CHOICE = r"\n(?:› )?1\. "
_PROMPT = rf"^─{{8}}.*\n[>!/&].*\n(?:(?!─{{8}}).*\n){{0,30}}─{{8,}}\n{_FOOTER}"
_STATUS = rf".*\(\d+[hms].*\n(?:(?!─{{8}}).*\n){{0,6}}?{_PROMPT}"
_SPINNER = r"^[⠀-⣿]+ "

RULES = (
    ScreenRule(
        "trust",
        Sign.START_DIALOG,
        rf"^(?P<detail>Trust this folder\?){_BODY}.*toml\n╰─+╯\n▁+\Z",
    ),
    ScreenRule(
        "set-up",
        Sign.START_DIALOG,
        rf"^Welcome to Mistral Vibe{_BODY}(?:Enter continue|↑↓/jk navigate.*)\Z"
        rf"|^(?:> │ )?Mistral AI\nSign in to{_BODY}↑↓/jk navigate.*\Z"
        rf"|^↑↓/jk n{_BODY}╭─+ Preview ─+╮{_BODY}╰─+╯\Z",
        "Finish its set-up",
    ),
    ScreenRule(
        "permission",
        Sign.PERMISSION,
        rf"^Permission for the [^()]{{1,80}}?tool(?: \([^)]*\))?\n(?P<detail>(?s:.*?))"
        rf"{_FIRST_CHOICE}Allow{_BODY}{_KEYS}",
    ),
    ScreenRule(
        "question",
        Sign.QUESTION,
        rf"User input required.*\n┌─+┐\n(?P<detail>.*){_BODY}{_KEYS}",
    ),
    ScreenRule("retry", Sign.RETRYING, rf"{_SPINNER}Retrying…{_STATUS}"),
    ScreenRule("compaction", Sign.COMPACTING, rf"^[□■] Compacting conv.*\n{_PROMPT}"),
    ScreenRule("turn", Sign.RUNNING, rf"{_SPINNER}{_STATUS}"),
    ScreenRule("interrupt", Sign.INTERRUPTED, rf"^⎣ Interrupted.*\n(?:.*instead\?.*\n)?{_PROMPT}"),
    ScreenRule(
        "failure", Sign.FAILED, rf"^[⎢⎣] (?P<detail>Error.*)\n(?:[⎢⎣].*\n){{0,30}}{_PROMPT}"
    ),
    ScreenRule("at rest", Sign.AT_REST, _PROMPT),
    ScreenRule("menu", Sign.OWN_MENU, rf"└─+┘\n{_FOOTER}"),
)

# A request that is too tall for the pane scrolls, and often nothing shows that. A request is whole
# only if it is short, and the pane has room to spare above it.
_MAY_SCROLL = (
    r"\A(?:.*\n){0,9}┌.*\n│ Permission for|^│ Permission for.*\n(?:│.*\n){7,}?│ [ ›] 1\. Allow"
)
_IN_COMMAND = r"[▁-█] │$(?=\n(?:│.*\n)*\Z)|(?<=│\n)\Z"  # its scroll bar, and its end

LAYOUT = Layout(
    box=(
        r"^─{8}.*\n(?:>(?: |$)|(?=[!/&]))(?P<draft>.*(?:\n+(?!─{8}).+)*)\n+─{8,}"
        r"(?:\n(?!─{8}|┌).*){1,2}\Z"
    ),
    cut=rf"{_MAY_SCROLL}|{_IN_COMMAND}",
    command=r"^│ Permission for the [\w.]*bash tool(?:[ │\n]*\((?s:.*?)\))? *│\n((?:│.*\n)+)",
    edit=r"^│ File: ",
    clocks=r"(?s)\A.*^(?=┌)",  # the conversation, with its spinners
    menus=(MenuStyle.KEYED,),
    field=r"Type your answer\.\.\.",
)
CONTROLS = Controls(
    clear=("C-c",),
    knows_pastes=True,
    # Vibe would put an `@` before a path that is all of a paste.
    paste_break=r"\A\s*[/~](?=.{1,500}\Z)",
    shielded=r"\s*[!&]",
    unfit=(Unfit(r"(?i)\A\s*(?:exit|:?quit|:q)\Z", "it would take that for /exit"),),
    folded=r"\[Pasted \d+ characters\]",
)
