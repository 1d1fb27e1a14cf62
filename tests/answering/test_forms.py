"""Which keys a form becomes. The agent's menu is made up, after Gemini CLI's."""

from types import SimpleNamespace

from claude_status.agents import specs
from claude_status.answering import forms
from claude_status.answering.shown import Answer
from claude_status.core.asks import Option, Question
from claude_status.screen.model import Item, Kind, Screen

LABELS = ["Retry", "Log", "All of the above", "Enter a custom value", "Done"]
FIELD, DONE = 3, 4


class PlayedMenu:
    """Stands for a pane. Its empty field swallows arrows, as the real one does once in 50 times."""

    controls = specs()["gemini"].controls

    def __init__(self):
        self.at, self.ticked, self.submitted = 0, set(), None

    @property
    def sight(self):
        items = [
            Item(
                key=str(n + 1), label=label, is_pointed_at=n == self.at, is_ticked=n in self.ticked
            )
            for n, label in enumerate(LABELS)
        ]
        screen = Screen(Kind.DIALOG, items=items)
        screen = screen if self.submitted is None else Screen(Kind.UNKNOWN)
        row = SimpleNamespace(since=self.submitted is None)
        return SimpleNamespace(screen=screen, asks=[], row=row, capture=f"● {LABELS[self.at]}")

    def move(self, key):
        if self.at != FIELD:
            self.at = (self.at + {"Down": 1, "Up": -1}[key]) % len(LABELS)

    def press(self, key):
        if self.at == DONE:
            self.submitted = self.ticked
        else:
            self.ticked ^= {self.at}

    def wait_until(self, holds):
        return holds(self.sight)


def test_the_way_to_done_avoids_the_empty_field():
    menu = PlayedMenu()
    question = Question("Which steps?", [*map(Option, LABELS[:2])], takes_several=True)
    forms.fill(menu, [question], [Answer([1], "")])
    assert menu.submitted == {1}
