"""Which keys a prompt becomes, and when it is refused. The agent and the clock are made up."""

import re
import time

import pytest

from claude_status.agents import specs
from claude_status.answering import acting, pane
from claude_status.answering.shown import MAX_TEXT, Action, Verb
from claude_status.core.asks import Receipt
from claude_status.core.board import Row
from claude_status.core.reasons import Reason
from claude_status.core.states import State
from claude_status.screen.reading import read
from claude_status.screen.sight import Note, Sight

RULE = "─" * 40
DIALOG = (
    f"{RULE}\n Bash command\n ls\n Do you want to proceed?\n ❯ 1. Yes\n   2. No\n esc to cancel"
)


class PlayedClaude:
    """Stands for the tracker, the keyboard and the clock."""

    def __init__(self):
        self.spec, self.state, self.capture = specs()["claude"], State.DONE, None
        self.controls = self.spec.controls
        self.draft, self.is_deaf_to_enter, self.gives_receipts = "", False, True
        self.typed, self.receipts, self.now = [], [], 0.0

    def sight(self, *_):
        box = f"{RULE}\n❯\xa0{self.draft}\n{RULE}\n  ⏸ manual mode on · ? for shortcuts"
        capture, row = self.capture or box, Row("id", "claude", self.state, Reason.NONE, "", 0.0)
        screen = read(self.spec.screen, self.spec.layout, capture)
        sight = Sight(row._asdict(), screen, capture, 24, False, self.controls, "id", 1, 2, "")
        return sight._replace(receipts=[*self.receipts])

    def write(self, data):
        self.typed.append(data)
        if data == "\x03":
            self.draft = ""
        elif not data.endswith("\r"):
            self.draft += re.sub(r"\x1b\[20[01]~", "", data)
        elif not self.is_deaf_to_enter:
            self.draft = ""
            self.receipts += [Note(1, Receipt.TURN, "")] * self.gives_receipts

    def paste(self, text):
        self.typed.append({"pasted by tmux": text})
        self.draft += text

    def time(self):
        return time.time()

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds

    def act(self, verb, fingerprint=None, **members):
        return acting.act("id", fingerprint, Action(verb, **members), time.time() + 60)

    def prompt(self, text="go on"):
        return self.act(Verb.PROMPT, text=text)

    def refusal(self, text="go on"):
        result, reason = self.prompt(text)
        assert (result, self.typed) == ("refused", [])
        return reason


@pytest.fixture
def claude(monkeypatch, tmp_path):
    claude = PlayedClaude()
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(acting, "sight_of", claude.sight)
    monkeypatch.setattr(pane, "sight_of", claude.sight)
    monkeypatch.setattr(pane, "time", claude)
    monkeypatch.setattr(pane.Pane, "keys", claude)
    return claude


@pytest.mark.parametrize(
    ("knows_pastes", "paste"),
    [(True, "\x1b[200~go on\x1b[201~"), (False, {"pasted by tmux": "go on"})],
)
def test_a_prompt_is_a_paste_and_an_enter(claude, knows_pastes, paste):
    claude.controls = claude.controls._replace(knows_pastes=knows_pastes)
    assert (claude.prompt().result, claude.typed) == ("done", [paste, "\r"])


def test_a_hint_at_a_commands_arguments_is_not_taken_for_other_text(claude):
    write = claude.write
    claude.write = lambda data: write(data.replace("/clear ", "/clear  [name]"))
    assert (claude.prompt("/clear").result, claude.draft) == ("done", "")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (" \n", "empty"),
        ("x" * (MAX_TEXT + 1), "100 KB"),
        ("a\x1b[201~b", "control character"),
        ("a\udc80", "UTF-8"),
        ("a\tb", "tabs"),
        ("/clear failed\nat line 3", "/clear for a command"),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_text_that_would_not_arrive_as_it_is(claude, text, words):
    assert words in claude.refusal(text)


@pytest.mark.parametrize(
    ("situation", "words"),
    [
        ({"state": State.RUNNING}, "at work"),
        ({"state": State.QUESTION, "capture": DIALOG}, "at a dialog"),
        ({"draft": "half a thought"}, "unsent text"),
        ({"capture": "$ "}, "neither a prompt box nor a dialog"),
    ],
)
def test_only_an_empty_box_at_rest_takes_a_prompt(claude, situation, words):
    vars(claude).update(situation)
    assert words in claude.refusal()


def test_text_that_enter_does_not_submit_is_taken_out_again(claude):
    claude.is_deaf_to_enter = True
    result, reason = claude.prompt()
    assert (result, "Enter does not submit" in reason, claude.draft) == ("refused", True, "")


def test_a_prompt_without_a_receipt_is_not_confirmed(claude):
    claude.gives_receipts = False
    assert claude.prompt() == (
        "unknown",
        "the text has left its prompt box, but no turn has started",
    )


def test_a_single_key_is_done_only_if_the_screen_changes(claude):
    claude.capture = "▔" * 40 + "\n  Version: 2.1.358"
    outcome = claude.act(Verb.PRESS, acting.look("id").fingerprint, key="Down")
    assert outcome == ("unknown", "it has read the key, but shows the same")
    assert claude.typed == ["\x1b[B"]
