"""The rules for the screen, on what real agents drew: tests/screens/AGENT/SIGN.NAME.WIDTH.txt."""

from pathlib import Path

import pytest

from claude_status.agents import specs
from claude_status.screen import rules
from claude_status.screen.rules import ScreenRule, Sign
from support.replay import spec_of

FILES = sorted(Path(__file__).parents[1].glob("screens/*/*.txt"))
ALARMS = (Sign.START_DIALOG, Sign.PERMISSION, Sign.QUESTION, Sign.PLAN, Sign.RETRYING)
FORKED_FROM = {"kilo": "opencode"}  # and it draws the same
BELOW = {
    "a shell": "user@host:~/project$ ",
    "less": ":",
    "the end in less": "(END)",
    "a file's name in less": "dialog.txt (END)",
    "vim": '~\n~\n"dialog.txt" 24L, 980B                       1,1           All',
    "nano": "^G Help      ^O Write Out ^W Where Is\n^X Exit      ^R Read File ^\\ Replace",
}


def name_of(file):
    return f"{file.parent.name}/{file.stem}"


def sign_in(agent, text):
    match = rules.match(spec_of(agent).screen, rules.plain(text))
    return match and match.rule.sign


def expected(file):
    return Sign.__members__.get(file.name.partition(".")[0].upper())


@pytest.mark.parametrize("file", FILES, ids=name_of)
def test_a_real_screen_shows_its_sign_and_proves_no_other_agent(file):
    text = file.read_text(encoding="utf-8")
    assert sign_in(file.parent.name, text) is expected(file)
    for name, spec in specs().items():
        match = rules.match(spec.screen, rules.plain(text))
        is_its_own = name in (file.parent.name, FORKED_FROM.get(file.parent.name))
        assert is_its_own or not (match and match.rule.identifies), name


@pytest.mark.parametrize("file", [f for f in FILES if expected(f) in ALARMS], ids=name_of)
def test_a_screen_that_is_only_quoted_raises_nothing(file):
    agent, quoted = file.parent.name, file.read_text(encoding="utf-8")
    for what, below in BELOW.items():
        assert sign_in(agent, f"{quoted}\n{below}") not in ALARMS, what
    for at_rest in file.parent.glob("at_rest.*.80.txt"):
        text = f"{quoted}\n{at_rest.read_text(encoding='utf-8')}"
        assert sign_in(agent, text) not in ALARMS, at_rest.name


def test_a_rule_holds_however_its_line_is_wrapped_or_boxed():
    its_rules = [ScreenRule("trust", Sign.START_DIALOG, r"^Trust (?P<detail>this folder)\?\Z")]
    match = rules.match(its_rules, rules.plain("│  Trust   this │\n│ folder?  │\n│   │\n\n"))
    assert match.detail.split() == ["this", "folder"]
