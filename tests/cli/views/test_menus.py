"""The choices that a dialog offers. The menus are shaped as real agents draw theirs."""

import pytest

from claude_status.cli.views.menus import choices

MENUS = {
    "wrapped": (
        "1. Read\n2. Write\n──\nGo on?\n❯ 1. Yes\n  2. Yes, for: sh\n     job.sh\nesc to cancel",
        ["> Yes", "Yes, for: sh job.sh"],
    ),
    "boxed": (
        "│ ● 1.  Red   │\n│       Warm  │\n│   2.  Enter a custom value │\n╰──╯",
        ["> Red\nWarm", "Enter a custom value …"],
    ),
    "radio buttons": ("┃  1 (○) Always\n┃  2 (●) Once  █", ["Always", "> Once"]),
    "a pointer in colour": ("  1. Red\n  2. Type your answer", ["Red", "Type your answer"]),
    "no numbers, below a list": (
        "1. Read\n2. Write\n\n  Use all servers in\n  this project\n❯ Go on\nenter to confirm",
        ["Use all servers in this project", "> Go on"],
    ),
    "explained in a column": ("› 1. Red    Warm\n  2. Blue   Cool", ["> Red\nWarm", "Blue\nCool"]),
    "beside a panel": (f"1. Red\n2. Blue\n{' ' * 80}~/project", ["Red", "Blue"]),
    "below a title with a pointer": ("▶ Run it?\n▶ 1. Approve\n  2. No", ["> Approve", "No"]),
    "in brackets": ("  [1] Red\n→ [2] Blue", ["Red", "> Blue"]),
    "side by side": (
        "┃   Allow once  \x1b[48;5;215m \x1b[38;5;232mAllow always\x1b[39m \x1b[48;5;234m"
        "  Reject   ctrl+f fullscreen  ⇆ select",
        ["Allow once", "> Allow always", "Reject"],
    ),
    "letters": (
        "│ ❯ Build │\n╰──╯\na:approve  │  q:quit plan  │  Tab:prompt",
        ["Approve", "Quit plan"],
    ),
    "a field that opens": (
        "  1. Red\n  2. Type your own answer",
        ["Red", "Type your own answer …"],
    ),
    "a line to type on": (
        "Run it? (Y)es/(N)o/(D)on't a\nsk again [Yes]:",
        ["Yes", "No", "Don't ask again"],
    ),
    "a line that has been typed on": ("Run it? (Y)es/(N)o [Yes]: n", []),
    "letters in a command": ("echo y:cancel  n:approve\nesc to cancel", []),
    "buttons with no pointer": ("❯ do it\n\n  Allow once   Allow always   Reject", []),
    "a list far above": ("1. Read\n2. Write" + "\nmore" * 8, []),
}


@pytest.mark.parametrize(("screen", "expected"), MENUS.values(), ids=MENUS)
def test_choices(screen, expected):
    listed = ["> " * c.is_pointed_at + c.label + " …" * c.takes_text for c in choices(screen)]
    assert listed == expected
