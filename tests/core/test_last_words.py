"""Whether a turn ends by asking. The examples are model-written and model-labelled."""

import pytest

from claude_status.core.last_words import summarise
from claude_status.core.markdown import plain
from claude_status.core.text import MAX_DETAIL, Excerpt, one_line
from support.final_messages import FAILURES, SUCCESSES

ASKS = [
    "Push it? (y/n)",
    "Push it? [Y/n]",
    "Overwrite the file (yes/no):",
    "Done.\n\nShall I push?",
    "**Which one?**\n1. Red\n2. Blue\n",
    "Which do you prefer?\n\n**A.** Keep the cache\n   It is faster.\n**B.** Drop it",
    "Two things are unclear:\n\n1. Which database?\n2. Is downtime acceptable?",
    "Should I delete `old.py`?",
    'Should I name it "draft"?',
    "Want me to open a PR? I can also squash the commits first.",
    "Would you like me to run the migration? If so, I'll back up first.\nIt takes a minute.",
    "Ready to deploy? (This restarts the service.)",
    "Run this?\n\n```sh\nmake clean\n```",
    "Shall I go on? 🙂",
    "There are two ways. Let me know which you prefer.",
    "This drops the table. Please confirm before I continue.",
    "Which database?\n\n1. Postgres\n2. SQLite\n\nLet me know and I will go on.",
    "Which database?\n1. Postgres\n2. SQLite\nLet me know and I will go on.",
    "Keep the cache?\n\n- Yes\n- No\n\nI lean to yes.\n\nOnce you decide, I'll start.",
    "Two things:\n\n1. Which database?\n2. Is downtime fine?\n\nTell me, and I'll begin.",
    "How would you like it stored?\n\n1. In a file\n2. In memory\n\nI recommend the first.",
    "Is the old API still in use?\n\nLet me know and I will go on.",
    "完了しました。続けますか？",
    "Voulez-vous continuer ?",
]
TELLS = [
    "",
    "The field is now `String?`",
    "The field is now `String?`.",
    "It returns:\n\n```kotlin\nval name: String?\n```",
    "The pattern is:\n```\ncolou?",
    "Why did it fail?\nA typo. Fixed.",
    "Why was it slow? The index was missing. I added it.",
    'The dialog now says "Are you sure?"',
    "The issue asked:\n\n> Can you make it faster?",
    "See https://example.org/search?q=1",
    "I replaced the check with a ??",
    "Did you mean the old parser? I assumed so.\n\nAll 40 tests pass.",
    "All done. Let me know if you need anything else.",
    "What changed?\n\n1. The parser\n2. Its tests\n\nLet me know if you need anything else.",
    "What changed?\n\n- The parser\n\nIf it breaks, let me know and I will mend it.",
    "Why did it fail?\n\n1. A typo\n2. A missing index\n\nBoth are fixed.",
    "I did this:\n\n1. The parser\n2. Its tests\n\nLet me know how it goes.",
    "Changes:\n- `a?.b` is null-safe\n- `count: Int?`",
]


@pytest.mark.parametrize("message", ASKS)
def test_it_asks(message):
    assert summarise(message)[0]


@pytest.mark.parametrize("message", TELLS)
def test_it_only_tells(message):
    assert not summarise(message)[0]


def test_what_it_tells_shows_without_markdown():
    assert summarise("The field is now\n`String?`") == (False, "The field is now String?")


def test_the_question_is_what_the_board_shows():
    assert summarise("Done.\n\n**Which one?**\n1. Red\n2. Blue\n") == (True, "Which one?")


def test_a_question_is_found_above_long_choices_and_closing_words():
    choices = "".join(f"{number}. {'A way to store it. ' * 20}\n" for number in (1, 2, 3))
    message = f"{'I looked. ' * 40}\n\nWhich store?\n\n{choices}\nLet me know and I will go on."
    assert summarise(Excerpt.of(message)) == (True, "Which store?")


@pytest.mark.parametrize(("message", "piece"), FAILURES)
def test_a_failure_shows_in_place_of_the_opening(message, piece):
    asks, words = summarise(message)
    assert piece in words
    assert not asks
    assert words != one_line(plain(message))


@pytest.mark.parametrize("message", SUCCESSES)
def test_good_news_in_the_same_words_keeps_its_opening(message):
    assert summarise(message) == (False, one_line(plain(message)))


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("I did a lot. **It is all in. Shall I push? (y/n)**", "Shall I push? (y/n)"),
        ("Great! One test still fails.\n\nI can try more. Go on?", "One test still fails. Go on?"),
        ("I changed the port. Is it still failing for you?", "Is it still failing for you?"),
        (
            'Done. Shall I call it "v1. Final", e.g. in tags?',
            'Shall I call it "v1. Final", e.g. in tags?',
        ),
    ],
)
def test_a_question_shows_from_its_own_sentence_on_and_after_any_failure(message, words):
    assert summarise(message) == (True, words)


def test_a_long_failure_leaves_room_for_the_question():
    words = summarise(f"The build still fails {'in many ways, ' * 30}sadly.\n\nGo on?")[1]
    assert words.startswith("The build still fails")
    assert words.endswith("… Go on?")
    assert len(words) <= MAX_DETAIL


def test_a_failure_is_found_in_the_middle_of_a_message_that_is_stored_in_part():
    message = f"{'I wrote code. ' * 100}Two tests still fail. {'I wrote docs. ' * 100}"
    assert summarise(Excerpt.of(message)) == (False, "Two tests still fail.")
