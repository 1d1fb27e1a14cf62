"""The format of a user's file, and what its rules mean in each mix of signals."""

import os
import re

import pytest

from claude_status.agents import built_in
from claude_status.agents.user import files, ini
from claude_status.screen import rules, time_limit
from support import manual
from support.manual import HOOKS, RESUME, SCREEN, TITLE, WREN
from support.readers import Agent

RULE = "[screen r]\nshows = running\n"
WORKS, ASKS, RESTS = "esc to stop", "Allow it? [y/n]", "wren>"


def spec(*parts, name="wren"):
    return ini.parse(name, "\n".join(parts), built_in())


def show(agent, screen, source="sign"):
    return agent.feed(source, rules.match(agent.spec.screen, rules.plain(screen)))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / manual.FOLDER).mkdir(parents=True)
    return tmp_path / manual.FOLDER


def read():
    found = files.UserFiles(built_in())
    found.read()
    return found


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("", "[agent] programs"),
        ("programs = wren", "line 1"),
        ("[agent]\nprograms: wren", "line 2"),
        (WREN + "programs = lark", "line 3: programs is there twice"),
        (WREN + "version = 2", "[agent] version"),
        (WREN + "lable = Wren", "[agent] lable"),
        (WREN + "[screens r]", "[screens r]"),
        ("[agent]\nprograms = wren lark", "comma"),
        ('[agent]\nprograms = "wren"', "without quotes"),
        ("[agent]\nprograms = ,", "[agent] programs"),
        ("[agent]\nprograms = node", "every node"),
        ("[agent]\nprograms = claude", "every claude"),
        (WREN + "packages = /bin", "[agent] packages"),
        (WREN + RULE, "[screen r] pattern"),
        (WREN + RULE + "pattern = (", "[screen r] pattern: missing )"),
        (WREN + RULE + "pattern = a(?i)b", "[screen r] pattern"),
        (WREN + RULE + "pattern = a{99999999999999999999}", "[screen r] pattern"),
        (WREN + RULE + "pattern = " + "(" * 5000, "[screen r] pattern"),
        (WREN + RULE + "pattern = busy # the spinner", "a line of its own"),
        (WREN + RULE + "pattern = busy\n  detail = x", "[screen r] detail: it is indented"),
        (WREN + "  [screen r]\n  shows = running", "[screen r]: it is indented"),
        (WREN + "[screen r]\nshows = running.\npattern = x", "it is 'running.', but can be"),
        (WREN + "[screen r]\nshows = done\npattern = x", "at rest"),
        (WREN + "[hook Stop;id]\nmeans = exited", "an event's name"),
        (WREN + "[hook Stop]\nmeans = done", "turn ended"),
        (WREN + "[setup]\npath = ~/x.json", "no [hook"),
        (WREN + HOOKS.replace("settings.json", "bashrc"), "[setup] path"),
        (WREN + RESUME, "only a hook"),
        (WREN + HOOKS + "[resume]\ncommand = wren --yolo --resume {id}", "one flag"),
        (WREN + "[resume]\ncommand = rm -rf", "the agent's programs"),
        (WREN + "[resume]\ncommand = wren --yolo\nwidening = --yolo", "also under widening"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_fault_names_its_line_or_key(text, fault):
    with pytest.raises(ini.Fault, match=re.escape(fault)):
        spec(text)


def test_a_file_from_windows_reads_the_same(folder):
    text = WREN + SCREEN.replace("shows = ", "Shows\t=\t")
    (folder / "wren.ini").write_bytes(text.replace("\n", " \r\n").encode("utf-8-sig"))
    assert read().specs["wren"].screen == spec(WREN, SCREEN).screen


@pytest.mark.parametrize("gap", ["   ", "\t", "\N{NO-BREAK SPACE}"])
def test_a_rule_can_be_copied_from_the_screen_with_its_spaces(gap):
    line = f"Allow{gap}Deny"
    its_rules = spec(WREN, f"[screen r]\nshows = At{gap}rest\npattern = {line}\\Z").screen
    assert rules.match(its_rules, rules.plain(line)).rule.sign is rules.Sign.AT_REST


def test_a_bad_file_harms_no_other(folder, monkeypatch):
    monkeypatch.setattr(files, "_PARSE_LIMIT", 0.2)
    os.mkfifo(folder / "pipe.ini")
    (folder / "gone.ini").symlink_to("nowhere")
    (folder / "big.ini").write_text("#" * (files.MAX_SIZE + 1))
    (folder / "latin.ini").write_bytes(b"[agent]\nlabel = \xe9")
    (folder / "Bad Name.ini").write_text(WREN)
    (folder / "slow.ini").write_text(WREN + RULE + "pattern = (?i)" + "[\x01-\uffff]" * 9000)
    (folder / "wren.ini").write_text(WREN)
    (folder / "wren2.ini").write_text(WREN)
    found = read()
    assert list(found.specs) == ["wren"]
    assert {*found.faults} == {"pipe", "gone", "big", "latin", "Bad Name", "slow", "wren2"}
    (folder / "wren.ini").unlink()
    assert (found.read(), list(found.specs)) == (True, ["wren2"])


def test_a_runaway_is_given_up_and_the_next_rule_decides(monkeypatch):
    monkeypatch.setattr(time_limit, "slow_patterns", set())
    its_rules = spec(WREN, RULE + "pattern = (a+)+$", SCREEN).screen
    assert rules.match(its_rules, "a" * 99 + "!\nwren>").rule.name == "prompt"
    assert time_limit.slow_patterns == {"(a+)+$"}


@pytest.mark.parametrize("name", built_in())
def test_the_printed_rules_of_a_built_in_agent_can_be_pasted(name):
    ours = built_in()[name]
    pasted = spec(ini.rules_as_text(ours), name=name)
    for mine, theirs in zip(pasted.screen, ours.screen):
        assert mine._replace(pattern="", is_users=False) == theirs._replace(pattern="")
        as_printed = re.sub(
            r'\[([\u201c\u201d])"\]', r"\1", mine.pattern
        )  # it takes plain quotes too
        assert (
            rules.compiled(as_printed).pattern
            == rules.compiled(theirs.pattern.replace("\n", r"\n")).pattern
        )
    assert len(pasted.screen) == len(ours.screen)


def test_a_file_corrects_a_built_in_agent():
    first, second, *rest = built_in()["claude"].screen
    changes = f"[screen {first.name}]\npattern = reworded\n[screen {second.name}]\npattern =\n"
    corrected = spec(changes, RULE + "pattern = new", name="claude")
    assert corrected.screen[0].name == "r"
    assert corrected.screen[1:] == (first._replace(pattern="reworded", is_users=True), *rest)
    assert corrected.resume is built_in()["claude"].resume
    with pytest.raises(ini.Fault, match="is built in"):
        spec(RESUME, name="claude")


def test_a_turn_between_two_looks_is_seen_by_its_ending():
    rule = "[screen answer]\nshows = at rest\npattern = (?P<turn>\\d+) tokens\\nwren>\\Z"
    agent = Agent(spec(WREN, rule, SCREEN))
    for screen, state in [("7 tokens\nwren>", "idle"), ("wren> x", "idle")] * 2:
        assert show(agent, screen, "sole_sign") == state
    assert show(agent, "9 tokens\nwren>", "sole_sign") == "done"


def test_the_title_alone_follows_a_turn():
    agent = Agent(spec(WREN, TITLE))
    titles = ["wren", "⠋ wren", "⠙ wren", "wren"]
    assert [agent.title(title) for title in titles] == ["idle", "running", "running", "done"]


def test_a_title_that_rests_at_a_dialog_ends_no_turn():
    agent = Agent(spec(WREN, TITLE, SCREEN))
    assert (agent.title("⠋ wren"), agent.title("wren")) == ("running", "running")
    assert (show(agent, ASKS), agent.wait(5)) == ("question", "question")
    assert show(agent, RESTS) == "done"


def test_the_screen_tells_of_an_answer_and_an_interrupt_that_no_hook_does():
    agent = Agent(spec(WREN, HOOKS, SCREEN))
    agent.hook("Prompt")
    assert show(agent, RESTS) == "running"  # it has yet to draw the turn
    assert agent.hook("Approval", tool={"command": "make"}) == "question"
    assert (show(agent, ASKS), agent.wait(5), agent.status.detail) == (*["question"] * 2, "make")
    assert [show(agent, WORKS), show(agent, RESTS)] == ["running", "idle"]
    agent.hook("Prompt")
    assert (show(agent, RESTS), agent.wait(3)) == ("running", "idle")


def test_with_a_hook_only_for_the_end_the_screen_starts_turns():
    agent = Agent(spec(WREN, "[hook Stop]\nmeans = turn ended", SCREEN))
    assert agent.hook("Stop") == "done"
    assert not agent.reader.hears_prompts()


@pytest.mark.parametrize(
    ("lines", "fault"),
    [
        (
            "pattern = \u201cesc to stop\u201d",
            "line 5: [screen r] pattern: write it without quotes",
        ),
        (
            "pattern = \u2018esc to stop\u2019",
            "line 5: [screen r] pattern: write it without quotes",
        ),
        ('# mine\n\nPattern = "esc\u201d', "line 7: [screen r] pattern: write it without quotes"),
        ("pattern = `esc to stop`", "line 5: [screen r] pattern: write it without quotes"),
        ("pattern = stop\\Z #spinner", "line 5: [screen r] pattern: a comment needs"),
        ("pattern = x\nshow = running", "line 6: [screen r] show: the keys here"),
        ("[screen s]\npattern = x", "line 3: [screen r] pattern: this key is needed"),
        ("pattern = x\n[screens s]", "line 6: [screens s]: the sections are"),
    ],
)
def test_a_rule_that_could_never_match_is_named_with_its_line(lines, fault):
    with pytest.raises(ini.Fault, match=re.escape(fault)):
        spec("[agent]\nprograms = wren\n" + RULE + lines)


@pytest.mark.parametrize("screen", ['Don\'t run "ls"?', "Don\u2019t run \u201cls\u201d?"])
def test_a_curly_quote_in_a_pattern_matches_a_straight_one_too(screen):
    pattern = "pattern = ^Don\u2019t run \u201c[^\u201d]+\u201d\\?\\Z"
    assert rules.match(spec(WREN, RULE + pattern).screen, screen)
