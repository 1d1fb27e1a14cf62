"""What the dashboard draws of a made-up `Shown`, and which action its keys make."""

import pytest
from rich.console import Console

from claude_status.answering.shown import MAX_TEXT, Action, Answer, Outcome, Result, Shown, Verb
from claude_status.core.asks import Choice, Option, Part, Question, Style
from claude_status.core.errors import UserError
from claude_status.screen.model import Kind
from claude_status.views.dashboard import answer_panel
from claude_status.views.dashboard.answer_panel import AnswerPanel
from claude_status.views.dashboard.notice import Notice

CHOICES = (
    Choice("Yes"),
    Choice("No", approves=False),
    Choice("No, and say why", takes_text=True, approves=False),
)
YES, NO = Action(Verb.CHOOSE, 0), Action(Verb.CHOOSE, 1)
AT_REST = Shown("rest", Kind.PROMPT, (Verb.PROMPT,), screen="Ready")
COLOUR = Question("Which colour?", (Option("Red", "Warm"), Option("Blue", "Cold")), "Colour")
SIZES = Question("Which sizes?", (Option("S"), Option("M"), Option("L")), takes_several=True)
FORM = Shown("form", Kind.DIALOG, (Verb.FILL, Verb.CHOOSE), questions=(COLOUR, SIZES))
FORM = FORM._replace(choices=CHOICES[1:2])


def dialog(text="make", style=Style.COMMAND, **fields):
    verbs, parts = (Verb.CHOOSE, Verb.ESCAPE), (Part(style, text),)
    return Shown(text, Kind.DIALOG, verbs, title="Run it?", parts=parts, choices=CHOICES, **fields)


def edit_of(count):
    return dialog("\n".join(f"+line {number}." for number in range(count)), Style.DIFF)


class User:
    """At a dashboard whose clock moves only when the user waits."""

    def __init__(self, monkeypatch):
        self.now, self.width, self.room = 100.0, 80, 20
        monkeypatch.setattr(answer_panel, "time", self)
        self.panel = AnswerPanel(Console())

    def monotonic(self):
        return self.now

    def wait(self):
        self.now += answer_panel.READING_TIME + 0.01

    def see(self, shown=None):
        if shown:
            self.panel.take(shown)
        self.lines = self.panel.draw(self.width, self.room, True)
        assert len(self.lines) <= self.room
        assert all(sum(piece.cell_length for piece in line) <= self.width for line in self.lines)
        self.panel.preview.mark_read()
        return "\n".join("".join(piece.text for piece in line) for line in self.lines)

    def press(self, *keys):
        """Returns the action that the last key made, or why that key was refused."""
        result = None
        for key in keys:
            try:
                is_ignored = self.panel.ignores(key)
                result = result if is_ignored else self.panel.press(key, key * (len(key) == 1))
            except UserError as error:
                result = str(error)
        return result

    def hear(self, result):
        self.panel.finish(Outcome(result, "why"))
        self.wait()


@pytest.fixture
def user(monkeypatch):
    return User(monkeypatch)


def test_a_short_edit_is_approved_at_once_however_much_the_agent_said(user):
    said = "\n".join(f"thought {number}" for number in range(50))
    text = user.see(dialog("a.py\n-old\n+new", Style.DIFF, said=said, screen="x\n" * 200))
    assert "thought 49\n\n Run it?\n  a.py\n  -old\n  +new" in text
    colours = {piece.text: piece.style.color for line in user.lines for piece in line}
    assert (colours["-old"].number, colours["+new"].number) == (1, 2)
    assert user.press("1") == YES


@pytest.mark.parametrize("room", range(3, 30))
def test_yes_waits_until_each_line_of_a_long_edit_was_on_show(user, room):
    user.room = room
    seen = user.see(edit_of(120))
    while user.panel.preview.unread:
        assert "has not been on show" in user.press("1")
        user.wait()
        for _ in range(3):  # keys that come faster than frames skip nothing
            user.panel.preview.scroll_pages(1)
            user.panel.draw(user.width, room, True)
        seen += user.see()
    assert all(f"+line {number}." in seen for number in range(120))
    assert user.press("1") == YES


def test_no_needs_no_reading_but_a_form_and_single_keys_do(user):
    long = edit_of(120)
    user.see(long)
    assert user.press("2") == NO
    for verb, key, questions in ((Verb.FILL, "1", (COLOUR,)), (Verb.PRESS, "enter", ())):
        user.panel = AnswerPanel(Console())
        user.see(long._replace(verbs=(verb,), choices=(), questions=questions))
        assert "has not been on show" in user.press(key)


def test_lines_that_never_reached_the_terminal_are_unread(user):
    user.panel.take(dialog())
    user.panel.draw(80, 20, True)
    assert "has not been on show" in user.press("1")


def test_a_long_command_wraps_and_loses_no_character(user):
    user.width, command = 45, "find .  -name '*.orig' " * 6 + "&& rm -rf 日本語"
    text = user.see(dialog(command))
    assert command in text.replace("\n↪ ", "")


def test_enter_picks_only_what_the_users_arrows_point_at(user):
    user.see(dialog())
    assert user.press("enter") is None
    assert user.press("down", "down", "enter") == NO


def test_a_digit_and_enter_are_one_answer_and_a_double_press_is_too(user):
    user.see(dialog())
    assert user.press("2", "enter") == NO
    assert user.press("2") is None
    user.panel.finish(Outcome(Result.DONE))
    assert "on its way" in user.press("2")


def test_a_second_enter_never_makes_an_answer_seem_unsent(user):
    user.see(FORM._replace(questions=(SIZES,)))
    user.press("1", "enter")
    user.panel.finish(Outcome(Result.UNKNOWN, "no receipt"))
    assert "may have arrived" in user.press("enter")
    user.wait()
    user.press("enter")
    user.panel.finish(Outcome(Result.DONE))
    assert user.press("enter") is None


def test_no_key_counts_after_a_new_dialog_until_the_user_has_paused(user):
    user.see(AT_REST)
    user.see(dialog())
    for _ in range(5):
        assert "read it first" in user.press("1")
        user.now += 0.4
    user.wait()
    assert user.press("1") == YES


def test_the_same_goes_for_an_agent_that_the_dashboard_moved_on_to(user):
    user.panel = AnswerPanel(Console(), is_automatic=True)
    user.see(dialog())
    assert "the next agent" in user.press("1")


def test_a_paste_picks_no_choice(user):
    user.see(dialog())
    with pytest.raises(UserError, match="paste"):
        user.panel.press("", "1")


def test_a_choices_text_stays_if_refused_and_goes_with_its_dialog(user):
    user.see(dialog())
    assert user.press("3", *"1 or", "ctrl+j", "2", "enter") == Action(Verb.CHOOSE, 2, "1 or\n2")
    user.hear(Result.REFUSED)
    assert "1 or" not in user.see(Shown("half drawn", Kind.UNKNOWN))
    assert "1 or" in user.see(dialog())
    user.see(dialog("make clean"))
    user.wait()
    user.press("3")
    assert "1 or" not in user.see()


def test_the_rest_of_an_answer_does_not_become_a_prompt(user):
    user.see(dialog())
    user.press("3", *"do not ")
    user.see(AT_REST)
    assert "read it first" in user.press(*"deploy", "enter")
    assert user.panel.prompt.text == ""


def test_a_form_is_asked_in_turn_and_sent_once(user):
    text = user.see(FORM)
    assert "1/2 Colour: Which colour?\n  1. Red\n     Warm" in text and "3. Your own" in text
    assert user.press("1", "left", "3", *"teal", "enter") is None
    assert "Which sizes?" in user.see()
    assert user.press("enter", "1", "2", "1", "3") is None
    assert "[ ] S\n  2. [x] M" in user.see()
    answers = (Answer((), "teal"), Answer((1, 2), "XL"))
    assert user.press("4", *"XL", "enter") == Action(Verb.FILL, answers=answers)


def test_a_form_takes_arrows_and_so_does_a_choice_beside_it(user):
    user.see(FORM)
    keys = ("down", "down", "enter", "down", "space", "enter")
    assert user.press(*keys) == Action(Verb.FILL, answers=(Answer((1,)), Answer((0,))))
    user.hear(Result.REFUSED)
    assert user.press(*["down"] * 5, "enter") == Action(Verb.CHOOSE, 0)


def test_a_prompt_is_kept_until_it_has_arrived(user):
    user.see(AT_REST)
    user.panel.press("", "one\r\ttwo\r\n")
    expected = Action(Verb.PROMPT, text="one\n\ttwo\n!")
    for result in Result.REFUSED, Result.UNKNOWN, Result.DONE:
        assert user.press("!", "backspace", *"!" * (result is Result.REFUSED), "enter") == expected
        user.hear(result)
    assert user.press("enter") is None


def test_text_past_the_limit_is_refused_whole_with_its_enter(user):
    user.see(AT_REST)
    user.panel.press("", "é\n" * (MAX_TEXT // 3))
    assert f"{MAX_TEXT // 3 + 1} lines" in user.see()
    with pytest.raises(UserError, match="100 KiB"):
        user.panel.press("", "more")
    assert "100 KiB" in user.press("enter")


def test_enter_sends_the_agents_box_only_if_the_user_has_typed_nothing(user):
    verbs = (Verb.SEND_BOX, Verb.CLEAR_BOX)
    user.see(AT_REST._replace(verbs=verbs, draft="half", note="its box holds text"))
    assert "Its box holds text" in user.see()
    assert user.press("enter") == Action(Verb.SEND_BOX)
    user.hear(Result.REFUSED)
    assert user.press("x", "enter") == "its box holds text"
    user.wait()
    assert user.press("ctrl+u") == Action(Verb.CLEAR_BOX)


@pytest.mark.parametrize(
    ("verbs", "key", "hint", "action"),
    [
        ((Verb.ESCAPE, Verb.INTERRUPT), "ctrl+c", "interrupt", Action(Verb.INTERRUPT)),
        ((Verb.ESCAPE,), "ctrl+right_square_bracket", "send Esc", Action(Verb.ESCAPE)),
        ((Verb.LEAVE_COPY_MODE,), "ctrl+y", "leave copy mode", Action(Verb.LEAVE_COPY_MODE)),
        ((Verb.PRESS,), "tab", "press", Action(Verb.PRESS, key="Tab")),
    ],
)
def test_a_key_works_and_is_hinted_at_only_with_its_verb(user, verbs, key, hint, action):
    user.see(Shown("menu", Kind.MENU))
    assert list(user.panel.hints()) == ["Esc"]
    assert "does not take" in user.press(key)
    user.wait()
    user.see(Shown("menu", Kind.MENU, verbs))
    assert hint in user.panel.hints().values()
    assert user.press(key) == action


def test_the_users_own_arrow_in_a_menu_needs_no_pause(user):
    user.see(Shown("first", Kind.MENU, (Verb.PRESS,)))
    user.press("down")
    user.panel.finish(Outcome(Result.DONE))
    user.see(Shown("second", Kind.MENU, (Verb.PRESS,)))
    assert user.press("enter") == Action(Verb.PRESS, key="Enter")


@pytest.mark.parametrize(
    ("result", "words"),
    [
        (Result.DONE, " Sent to api: Yes"),
        (Result.REFUSED, " Not sent: why (api)"),
        (Result.UNKNOWN, " Not confirmed: why (api)"),
    ],
)
def test_each_outcome_has_its_words(result, words):
    notice = Notice()
    notice.report(Outcome(result, "why"), "Yes", "api", is_selected=False)
    assert [line[0].text for line in notice.draw(80)] == [words]
