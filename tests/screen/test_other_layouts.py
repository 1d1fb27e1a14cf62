"""What `read` makes of the real screens of the agents that test_reading.py leaves out."""

from pathlib import Path

import pytest

from claude_status.agents import call_asks
from claude_status.answering.matching import ask_on_screen
from claude_status.screen.reading import read
from support.replay import spec_of

SCREENS = Path(__file__).parents[1] / "screens"
AGENTS = ("grok", "kimi", "qwen", "vibe", "pi", "omp", "kilo", "aider")
NAMES = [f"{a}/{file.stem}" for a in AGENTS for file in sorted(SCREENS.glob(f"{a}/*.txt"))]
SIGNS = {
    "prompt": ("at_rest", "failed", "interrupted"),
    "working": ("running", "retrying", "compacting"),
    "dialog": ("permission", "question", "plan", "start_dialog"),
    "menu": ("own_menu",),
}
DRAFTS = {
    "grok/at_rest.done": '{"title": "Mock title"}',  # a suggestion, which only its colour tells
    "grok/at_rest.stashed": '{"title": "Mock title"}',
    "grok/running.typing": "typed",
    "vibe/running.typing": "typed",
    "aider/at_rest.prompt": "do:command-1",
}
# `>` has the pointer, `-` approves nothing, `…` takes text, and `[]` has a tick box.
GROK_COMMAND = ">Yes, and | Always a | Yes, pro | -No, reje | -Never al"
KIMI_PERMISSION = ">Approve | Approve | -Reject | -Reject w…"
QWEN_COMMAND = ">Yes, all | Always a | Always a | -No, sugg"
VIBE_PERMISSION = "Allow on | Allow fo | Always a | -Deny"
WHOLE = {
    "grok/permission.command": GROK_COMMAND,
    "grok/plan.prompt.200": "Approve | -Request… | Quit pla",
    "grok/plan.prompt.45": "Approve",
    "grok/plan.unlabelled": "Approve | -Request… | Quit pla",
    "grok/question.choice": "Red | Blue | Type you…",
    "grok/question.several": "[]Retry | []Log | []Type you…",
    "grok/start_dialog.trust": "Yes, pro | -No, quit",
    "kimi/permission.command": KIMI_PERMISSION,
    "kimi/question.choice": ">Red | Blue | Other…",
    "kimi/question.review": ">Submit | -Cancel",
    "kimi/start_dialog.trust": "",
    "qwen/permission.command": QWEN_COMMAND,
    "qwen/permission.permission": QWEN_COMMAND,
    "qwen/permission.subagent": QWEN_COMMAND,
    "qwen/question.choice": ">Red | Blue | Type som…",
    "qwen/question.several": "",
    "qwen/start_dialog.login": "",
    "vibe/permission.command": VIBE_PERMISSION,
    "vibe/question.choice": "Red | Blue | Type you…",
    "vibe/start_dialog.setup0": "",  # its preview of a theme has a numbered list
    "vibe/start_dialog.setup1": "",
    "vibe/start_dialog.trust": "",
    "vibe/start_dialog.welcome": "",
    "pi/question.confirm": ">Yes | -No",
    "omp/permission.shell": ">Approve | -Deny",
    "omp/question.choice": ">Red | Blue | Other (t…",
    "omp/question.explained": ">Red | Blue | Other (t…",
    "omp/question.several": ">[]Retry | []Log | []Other (t…",
    "kilo/permission.shell": "",  # only colours show its buttons
    "kilo/question.choice": "Red | Blue | Type you…",
    "aider/permission.confirmation": "Yes | -No | Don't as",
}
CUT = {
    "grok/permission.edit": ">Yes, and | Yes, all | Yes | -No, reje",
    "grok/permission.long": ">Yes, and | Yes, pro | -No, reje | -Never al",
    "grok/permission.no_menu": "",
    "grok/permission.no_room": "Yes, and | Always a | >Yes, pro",
    "grok/plan.long": "Approve | -Request… | Quit pla",
    "kimi/permission.edit": KIMI_PERMISSION,
    "kimi/permission.long": KIMI_PERMISSION,
    "kimi/plan.prompt": ">Approve | -Reject | -Revise…",
    "qwen/permission.edit": ">Yes, all | Yes, all | -No, sugg",
    "qwen/permission.long": QWEN_COMMAND,
    "vibe/permission.edit": VIBE_PERMISSION,
    "vibe/permission.long": VIBE_PERMISSION,
    "omp/permission.edit": ">Approve | -Deny",
    "omp/permission.long": ">Approve | -Deny",
}


def recorded(name):
    spec = spec_of(name.partition("/")[0])
    text = (SCREENS / f"{name}.txt").read_text(encoding="utf-8")
    return read(spec.screen, spec.layout, text.rstrip("\n"))


def entry(table, name):
    return table.get(name, table.get(name.rpartition(".")[0]))


def sketch(item):
    marks = ">" * item.is_pointed_at + "-" * (not item.approves)
    words = item.label.partition("\n")[0][:8].strip()
    return marks + "[]" * (item.is_ticked is not None) + words + "…" * item.takes_text


@pytest.mark.parametrize("name", NAMES)
def test_what_is_read_of_a_real_screen(name):
    screen = recorded(name)
    assert name.partition("/")[2].partition(".")[0] in SIGNS[screen.kind.value]
    if screen.kind == "dialog":
        assert screen.is_whole == (entry(WHOLE, name) is not None)
        menu = " | ".join(map(sketch, screen.items))
        assert menu == entry(WHOLE if screen.is_whole else CUT, name)
    else:
        assert (screen.draft or None) == entry(DRAFTS, name)
        assert screen.kind != "prompt" or screen.draft is not None


@pytest.mark.parametrize("agent", ["grok", "kimi", "qwen", "vibe", "omp"])
def test_a_dialog_that_is_cut_short_still_tells_which_call_it_is_about(agent):
    file = "/home/someone-else/" + ("outside.txt" if agent == "kimi" else "project/new.txt")
    lines = "\n".join(f"echo line {number} >> out.txt" for number in range(22))
    command = call_asks.of_call("bash", {"command": lines})
    rows = "".join(f"row {number}\n" for number in range(60))
    edit = call_asks.of_call("write", {"path": file, "content": rows})
    others = [
        call_asks.of_call("bash", {"command": f"rm {file}"}),
        call_asks.of_call("write", {"path": "out.txt", "content": lines}),
    ]
    for name, ask in (("long", command), ("edit", edit)):
        screen = recorded(f"{agent}/permission.{name}.80")
        assert ask_on_screen([*others, command, edit], screen) == ask


def test_groks_clocks_and_the_conversation_are_no_part_of_its_dialog():
    assert recorded("grok/permission.command.200").subject == "Slow command\nsh job.sh"


def test_the_sidebar_is_no_part_of_a_label():
    items = recorded("opencode/question.v2_choice.200").items
    assert [item.label for item in items] == ["Red\nWarm", "Blue\nCool", "Type your own answer"]
