"""What `read` makes of real screens of the five main agents, and of boxes in their colours."""

from pathlib import Path

import pytest

from claude_status.agents import built_in, specs
from claude_status.agents.user import ini
from claude_status.screen.reading import read
from support import manual

SCREENS = Path(__file__).parents[1] / "screens"
AGENTS = ("claude", "codex", "gemini", "copilot", "opencode")
FILES = sorted(file for agent in AGENTS for file in SCREENS.glob(f"{agent}/*.txt"))
KINDS = {
    **dict.fromkeys(("at_rest", "failed", "interrupted"), "prompt"),
    **dict.fromkeys(("running", "retrying", "compacting"), "working"),
    **dict.fromkeys(("permission", "question", "plan", "start_dialog"), "dialog"),
    "own_menu": "menu",
    "nothing": "unknown",
}
RULE = "─" * 40
CLAUDE = f"{RULE}\n{{}}\n{RULE}\n  ⏸ manual mode on"
GEMINI = f"{RULE}\n Shift+Tab to accept edits\n{{0}}\n{{1}}\n{{0}}\n workspace (/directory)"
OPENCODE = f"\n  ┃\n{{}}\n  ┃\n  ┃  Build · mock\n  ╹{'▀' * 20}\n   ~/project"
TEN_LINES = "\n".join(f"  line {number}" for number in range(4, 10))


def screen_of(agent, text, **options):
    return read(specs()[agent].screen, specs()[agent].layout, text.rstrip("\n"), **options)


def recorded(name):
    return screen_of(name.partition("/")[0], (SCREENS / f"{name}.txt").read_text(encoding="utf-8"))


@pytest.mark.parametrize("file", FILES, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_the_kind_and_the_draft_of_a_real_screen(file):
    screen, sign = recorded(f"{file.parent.name}/{file.stem}"), file.name.partition(".")[0]
    is_typing = "typing" in file.name or "draft" in file.name
    assert screen.kind == ("prompt" if is_typing and sign == "own_menu" else KINDS[sign])
    assert bool(screen.draft) == is_typing
    assert not (screen.draft and screen.items), "the box would get the keys"


MENUS = {
    "claude/permission.command": ["> Yes", "Yes, and don", "Yes, and swi", "- No"],
    "claude/plan.plan": ["> Yes, and use", "Yes, manuall", "Tell Claude  …"],
    "claude/start_dialog.trust": ["> - No, exit", "Yes, I trust"],
    "claude/start_dialog.security_notes": [],  # a numbered list
    "codex/permission.command": ["> Yes, proceed", "Yes, and don", "- No, and tell"],
    "codex/start_dialog.hooks": ["> Review hooks", "Trust all an", "Continue wit"],
    "gemini/plan.ready": ["> Yes, automat", "Yes, manuall", "Type your fe …"],
    "copilot/permission.command": ["> Yes", "- No, and tell …"],
    "copilot/question.choice": ["> Red", "Blue", "Other (type  …"],
}


@pytest.mark.parametrize("width", [45, 200])
@pytest.mark.parametrize("name", MENUS)
def test_a_real_menu(name, width):
    screen = recorded(f"{name}.{width}")
    assert screen.is_whole
    assert [
        "> " * item.is_pointed_at
        + "- " * (not item.approves)
        + item.label[:12]
        + " …" * item.takes_text
        for item in screen.items
    ] == MENUS[name]


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "copilot"])
def test_a_dialog_that_has_lost_its_top_is_not_whole(agent):
    name = "shell" if agent == "gemini" else "command"
    text = (SCREENS / agent / f"permission.{name}.45.txt").read_text(encoding="utf-8")
    assert screen_of(agent, text).command == ["sh job.sh"]
    menu = text.rindex("1. ")
    start = text.rfind("\n", 0, text.rindex("sh job.sh", 0, menu)) + 1
    assert not screen_of(agent, text[start:]).is_whole


def test_a_panel_beside_a_dialog_is_no_part_of_it():
    name = "claude/permission.command.45"
    lines = (SCREENS / f"{name}.txt").read_text(encoding="utf-8").rstrip().split("\n")
    beside = "\n".join(f"{line:110}│a.txt │ {number}" for number, line in enumerate(lines))
    assert screen_of("claude", beside) == recorded(name)


def test_an_option_that_sounds_like_a_field_is_none():
    text = f"{RULE}\n  Ask · Plan\n  What?\n  ❯ 1. Tell users what went wrong"
    text += "\n    2. Type something else"
    items = screen_of("claude", f"{text}\n  enter to select · esc to cancel").items
    assert [item.takes_text for item in items] == [False, True]


@pytest.mark.parametrize(
    ("agent", "text", "draft"),
    [
        ("claude", CLAUDE.format("❯\xa0\x1b[7m \x1b[0m"), ""),
        ("claude", CLAUDE.format('❯\xa0\x1b[7mT\x1b[0;2mry "fix lint"\x1b[0m'), ""),
        ("claude", CLAUDE.format("❯\xa0\x1b[7mx\x1b[0m"), "x"),
        ("claude", CLAUDE.format("❯\xa0gi\x1b[2mt status"), "git status"),
        ("claude", CLAUDE.format("❯\xa0\n  second"), "\nsecond"),
        ("claude", CLAUDE.format("❯\xa01. Lint\n  2. Test"), "1. Lint\n2. Test"),
        ("claude", CLAUDE.format("!\xa0"), "!"),
        ("claude", f"─── ↑ 4 more {RULE}\n{TEN_LINES}\n{RULE}\n  ⏸ manual mode on",
         TEN_LINES.replace("  ", "")),
        ("claude", CLAUDE.format("❯\xa0") + "\n  status" * 12, ""),
        ("gemini", GEMINI.format(RULE, " >   Type your message or @path/to/file"), ""),
        ("gemini", GEMINI.format(RULE, " > a\n   b"), "a\nb"),
        ("codex", "› old\n\n• Done.\n\n› a\n  b\n\n  mock · ~/project\n  ? for shortcuts", "a\nb"),
        ("opencode", OPENCODE.format("  ┃  \x1b[38;5;8mAsk me\x1b[39m"), ""),
        ("opencode", OPENCODE.format(f"  ┃{'':30}Context"), ""),
        ("opencode", OPENCODE.format(f"  ┃  日本{'':18}Context"), "日本"),
    ],
)  # fmt: skip
def test_a_draft(agent, text, draft):
    assert screen_of(agent, text).draft == draft


@pytest.mark.parametrize("border", ["", f"\n{RULE}"])
def test_a_draft_that_fills_a_low_pane(border):
    assert screen_of("codex", f"› Fix:\n\n  this{border}", cursor_line=2).draft == "Fix:\n\nthis"


@pytest.mark.parametrize("top", [f"{RULE}\n > ", " > ", "   "])
def test_a_draft_that_pushes_geminis_mode_off_the_top(top):
    assert screen_of("gemini", f"{top}a\n   b\n{RULE}\n workspace\n ~/project").draft == "a\nb"


def test_a_box_without_the_cursor_takes_no_prompt():
    text = OPENCODE.format("  ┃")
    kinds = [screen_of("opencode", text, cursor_line=line).kind for line in (2, 0)]
    assert kinds == ["prompt", "unknown"]


@pytest.mark.parametrize(
    ("prompt", "has_text"),
    [("diff> ", False), ("diff> half", True), ("diff multi> half\ndiff multi> ", True)],
)
def test_the_manuals_rule_reads_aiders_prompt(prompt, has_text):
    spec = ini.parse("aider", manual.AIDER, built_in(), [])
    screen = read(
        spec.screen, spec.layout, f"{RULE}\ndiff> earlier\nYes.\n{RULE}\napp.py\n{prompt}"
    )
    assert (screen.kind, bool(screen.draft)) == ("prompt", has_text)
