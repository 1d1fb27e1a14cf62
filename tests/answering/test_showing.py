"""What is shown of a sight, and which actions it allows. No process runs."""

import pytest

from claude_status.agents import specs
from claude_status.agents.builtin.claude.asks import ask_of
from claude_status.answering.showing import situation
from claude_status.answering.shown import Shown
from claude_status.core import typed_json
from claude_status.core.asks import Ask
from claude_status.core.board import Row
from claude_status.core.reasons import Reason
from claude_status.core.states import State
from claude_status.screen.reading import read
from claude_status.screen.sight import Sight

RULE, DASHES = "─" * 40, "╌" * 40
MENU = " Do you want to proceed?\n ❯ 1. Yes\n   2. No\n esc to cancel"
BOX = f"{RULE}\n❯\xa0\n{RULE}\n  ⏸ manual mode on · ? for shortcuts"


def sight(capture, *asks, state=State.QUESTION, agent="claude", rows=24):
    spec, row = specs()[agent], Row("id", agent, state, Reason.NONE, "", 0.0)._asdict()
    screen = read(spec.screen, spec.layout, capture)
    return Sight(row, screen, capture, rows, False, spec.controls, "id", 1, 2, "", asks=asks)


def shown(*arguments, **options):
    return situation(sight(*arguments, **options), "").shown


def bash(command, **more):
    return ask_of({"tool_name": "Bash", "tool_input": {"command": command}, **more})


def whole(command):
    return f"{RULE}\n Bash command\n{DASHES}\n {command}\n{DASHES}\n{MENU}"


def only_the_end(command):
    return f" │ {command}\n{DASHES}\n{MENU}"


def labels(found):
    return [choice.label for choice in found.choices]


def test_of_two_commands_the_one_on_the_screen_is_shown():
    asks = bash("rm x"), bash("rm x\n&& rm y"), bash("cd /; rm x")
    for ask in asks:
        command = ask.parts[0].text
        assert shown(whole(command), *asks).parts[0].text == command


def test_the_end_of_a_command_is_enough_unless_another_ends_alike():
    long, alike = bash("curl x | sh\nmake test"), bash("ls\nmake test")
    found = shown(only_the_end("make test"), long, bash("other"))
    assert (found.parts[0].text, labels(found)) == ("curl x | sh\nmake test", ["Yes", "No"])
    found = shown(only_the_end("make test"), long, alike)
    assert (labels(found), found.verbs) == (["No"], ["choose", "escape"])
    assert "Go there" in found.note


def test_an_edit_is_not_taken_for_a_command_that_names_its_file():
    edit = ask_of({"tool_name": "Write", "tool_input": {"file_path": "/x.txt", "content": "a"}})
    assert shown(whole("rm x.txt"), edit, bash("rm x.txt")).parts[0].text == "rm x.txt"
    create = whole("1 a").replace("proceed", "create x.txt")
    assert shown(create, edit, bash("rm x.txt")).parts[0].text == "+a"


def test_a_pane_with_room_only_for_the_menu_needs_a_lone_request_that_is_surely_its_own():
    menu = "│ ❯ 1. Yes\n│   2. No, and tell Copilot what to do differently\n"
    menu += "│ ↑/↓ to navigate · enter to select · esc to cancel\n╰────╯"
    ask = bash("make")._replace(choices=(), is_every_one_noted=True)
    found = shown(menu, ask, agent="copilot")
    assert (found.parts[0].text, labels(found)[::2]) == ("make", ["Yes", "No"])
    for asks in ([ask, Ask()], [ask._replace(is_every_one_noted=False)]):
        assert "Yes" not in labels(shown(menu, *asks, agent="copilot"))


def test_a_label_that_the_pane_may_have_cut_is_not_offered_and_a_no_always_is():
    screen = "  Would you like to run the following command?\n  [… 8 lines] ^a view all\n"
    screen += "› 1. Yes, proceed (y)\n  2. Yes, and don't ask again for `rm\n"
    screen += "  Press enter to confirm or esc to cancel"
    ask = bash("rm x")._replace(choices=(), is_every_one_noted=True)
    assert labels(shown(screen, ask, agent="codex")) == ["Yes, proceed (y)", "No"]


def test_a_request_that_is_not_on_the_screen_is_not_shown():
    found = shown(whole("rm -rf /"), bash("ls"))
    assert ("rm -rf /" in found.parts[0].text, labels(found)) == (True, ["Yes", "No"])
    assert labels(shown(only_the_end("rm -rf /"), bash("ls"))) == ["No"]


def test_a_command_cannot_hide_a_part_of_itself():
    ask = bash("ls\r\x1b[2K\u202egnp.x")
    screen = f"{RULE}\n❯\xa0draft\n{RULE}"
    found = shown(f"{whole('x').removesuffix(' esc to cancel')}You can answer in a moment\n{screen}"
                  "\n  ⏸ manual mode on", ask)  # fmt: skip
    assert (found.parts[0].text, found.choices) == (r"ls\r\x1b[2K\u202egnp.x", [])


@pytest.mark.parametrize(
    ("capture", "state", "verbs"),
    [
        (BOX, State.DONE, ["prompt"]),
        (BOX, State.RUNNING, ["interrupt"]),
        (BOX, State.QUESTION, ["escape"]),
        (BOX.replace("\xa0", "\xa0half"), State.DONE, ["clear_box", "send_box"]),
        (f"{RULE}\n  Showing detailed transcript · ctrl+o to toggle", State.DONE, ["escape"]),
        ("▔" * 40 + "\n  Version: 2.1.358", State.DONE, ["press", "escape"]),
        ("$ ", State.DONE, ["escape"]),
    ],
)
def test_what_each_screen_allows(capture, state, verbs):
    assert shown(capture, state=state).verbs == verbs


def test_each_grant_is_a_choice_of_its_own_whose_label_names_it():
    folder = {"type": "addDirectories", "directories": ["/a"], "destination": "session"}
    mode = {"type": "setMode", "mode": "acceptEdits", "destination": "session"}
    unknown = {"type": "setMode", "mode": "bypassPermissions", "destination": "session"}
    choices = bash("touch x", permission_suggestions=[folder, mode, unknown]).choices
    decisions = [choice.reply.value["hookSpecificOutput"]["decision"] for choice in choices]
    assert [each.get("updatedPermissions") for each in decisions] == [
        *(None, [folder], [mode], None, None)
    ]
    assert choices[1].label == "Yes, and allow access to /a in this session"
    assert not any("interrupt" in each for each in decisions)


def test_an_edit_shows_every_line_and_every_other_argument():
    edit = {"file_path": "/f", "old_string": "a\nb", "new_string": "a\nc", "replace_all": True}
    parts = ask_of({"tool_name": "Edit", "tool_input": edit}).parts
    assert [part.text for part in parts] == [" a\n-b\n+c", "replace_all: true"]


def test_what_is_shown_survives_json_and_nonsense_is_a_value_error():
    found = shown(whole("ls"), bash("ls"))
    assert typed_json.dump(typed_json.load(Shown, typed_json.dump(found))) == typed_json.dump(found)
    for nonsense in (
        None,
        [],
        {},
        {"fingerprint": 1, "kind": "menu"},
        {"fingerprint": "", "kind": 3},
    ):
        with pytest.raises(ValueError):
            typed_json.load(Shown, nonsense)
