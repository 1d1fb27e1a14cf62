"""What is left of a screen for the page."""

from claude_status.cli.views import menus
from claude_status.cli.views.replies import Shown
from claude_status.cli.web import contents


def screen_of(text):
    shown = Shown("name", True, False, text, "", menus.choices(text))
    return contents.reading(shown, has_buttons=True)["screen"]


def test_what_the_buttons_repeat_is_left_out():
    assert (
        screen_of("│ Which?      │\n│ → [1] Red   │\n│       Warm  │\n│   [2] Blue  │") == "Which?"
    )


def test_filler_is_shortened_and_indentation_is_kept():
    code = "if x:\n        go()"
    assert (
        screen_of(f"{code}\n{'─' * 90} ask\nleft{' ' * 90}right") == f"{code}\n── ask\nleft  right"
    )
