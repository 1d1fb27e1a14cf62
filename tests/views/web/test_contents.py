"""What is left of a screen for the page."""

from claude_status.answering.shown import Shown
from claude_status.screen.model import Kind
from claude_status.views.web import contents


def screen_of(text):
    return contents.reading(Shown("", Kind.UNKNOWN, screen=text))["screen"]


def test_colours_and_frames_are_left_out():
    assert screen_of("╭────╮\n│ \x1b[1mWhich?\x1b[0m │\n╰────╯") == "Which?"


def test_filler_is_shortened_and_indentation_is_kept():
    code = "if x:\n        go()"
    assert (
        screen_of(f"{code}\n{'─' * 90} ask\nleft{' ' * 90}right") == f"{code}\n── ask\nleft  right"
    )
