"""The dashboard's pages for an agent's diff and its turns."""

import re

import pytest
from textual.events import MouseScrollUp

from claude_status.answering.shown import Action, Shown, Verb
from claude_status.core.asks import Choice, Part, Style
from claude_status.core.errors import UserError
from claude_status.core.work import Changes, FileDiff, Turn, Turns
from claude_status.screen.model import Kind
from claude_status.views.dashboard import patches, prose
from claude_status.views.dashboard.pager import Pager
from claude_status.views.words import ADDED, BOLD, REMOVED
from support.played_dashboard import has, row, squeezed

API = row("api", "done")
AT_REST = Shown("rest", Kind.PROMPT, (Verb.PROMPT,), screen="Ready")
HOSTILE = "a\x1b]52;c;eA==\x07\x1b[2J\x9b\u202e\udc80\r[bold]b[/] <i> [c](javascript:d)"


def file(path, *lines, header=""):
    body = "".join(f"{line}\n" for line in lines)
    patch = f"diff --git a/x b/x\n{header}--- a/x\n+++ b/x\n@@ -7,2 +9,2 @@ def main():\n{body}"
    added, removed = (sum(line[0] == sign for line in lines) for sign in "+-")
    return FileDiff(path, added, removed, patch)


def long_file(path):
    return file(path, *(f"+{path} line {n}" for n in range(40)))


def drawn(blocks, width):
    lines = [line for block in blocks for line in block(width)]
    assert all(sum(piece.cell_length for piece in line) <= width for line in lines)
    return "\n".join("".join(piece.text for piece in line).rstrip() for line in lines)


def diff_text(*files, width=80):
    return drawn(patches.diff(Changes(files), ()).blocks, width)


# The diff


def test_a_diff_is_coloured_and_numbered_and_leads_to_an_answer(dash):
    dash.changes[False] = Changes([file("config.py", " same", "-old", "+new", "+-- more")])
    dash.shown["api"] = AT_REST
    text = dash.open(API._replace(overlap_files=["config.py"])).press("ctrl+d")
    assert has(r"^ Latest turn: 1 file \+2 −1 · api\n 1/1 config.py\n", text)
    assert has(r"config.py \+2 −1 · shared .*\n ┄ line 9 def main\(\):", text)
    assert has(r"\n   9   same\n   8 - old\n  10 \+ new\n  11 \+ -- more\n", text)
    assert (dash.style_of("old"), dash.style_of("new")) == (REMOVED, ADDED)
    dash.press("right", *"ok", "enter")
    dash.deliver()
    assert dash.acts == [("api", Action(Verb.PROMPT, text="ok"))]


def test_keys_go_from_file_to_file_and_through_the_list(dash):
    dash.changes[False] = Changes([long_file("a.py"), long_file("b.py"), file("c.py", "+end")])
    dash.open(API, size=(45, 20)).press("ctrl+d")
    for keys, place in (("n", "2/3 b"), ("nn", "3/3 c"), ("p", "2/3 b"), ("jjp", "2/3 b")):
        assert has(rf"\n {place}.py .*\n▍{place[-1]}.py", dash.press(*keys))
    assert has(r"\n  a.py \+40 −0\n▌ b.py \+40 −0\n  c.py", dash.press("f"))
    assert has(r"\n 1/3 a.py", dash.press("k", "enter"))
    dash.press("f")
    assert has(r"\n 3/3 c.py", dash.click(4))
    assert "3/3 c.py" in dash.press("f", "escape", "z")
    assert "1 agent" in dash.press("q")


def test_what_is_not_shown_or_not_attributed_is_named_apart(dash):
    files = [FileDiff("logo.png", note="binary"), file("a.py", "+x")]
    dash.changes[False] = Changes(files, ["lock.json"], ["A submodule was skipped."])
    apart = r"Not shown\n +logo.png \(binary\)\n\n +Not attributed.*\n +lock.json"
    text = dash.open(API).press("ctrl+d")
    assert has(r"was skipped.\n At the end: 1 not shown and 1 not attributed", text)
    assert has(apart, text) and has(apart, dash.press("f"))


def test_the_whole_conversation_loads_while_the_keys_work(dash):
    dash.changes = {False: Changes(), True: Changes([file("a.py", "+x")])}
    assert "No changes." in dash.open(API).press("ctrl+d")
    dash.is_slow = True
    assert has(r"All changes · api\n\n Loading…", dash.press("a", "n", "f", "p", "G"))
    assert "Latest turn" in dash.press("a")
    dash.is_slow = False
    assert "No changes." in dash.wait(1)
    assert has(r"All changes: 1 file.*\n.*a.py", dash.press("a"))


def test_a_late_diff_does_not_cover_the_board_and_a_failure_says_why(dash):
    dash.changes[False], dash.is_slow = UserError("far is unreachable"), True
    dash.open(API).press("ctrl+d", "escape")
    dash.is_slow = False
    assert has("^ 1 agent", dash.wait(1))
    assert "Nothing to show: far is unreachable." in dash.press("ctrl+d")


def test_a_review_keeps_the_draft_and_its_keys_do_not_reach_the_agent(dash):
    dash.shown["api"], dash.changes[False], dash.turns[""] = AT_REST, Changes(), Turns()
    dash.open(API).press("right", *"half", "ctrl+d", "n", "1")
    dash.paste("pasted")
    assert "no turn yet" in dash.press("ctrl+t")
    assert has(r"typing into[\s\S]*> half▏", dash.press("escape"))


def test_a_dialog_that_came_behind_a_diff_must_be_seen_first(dash):
    dash.shown["api"], dash.changes[False] = AT_REST, Changes()
    dash.open(API).press("right", "ctrl+d")
    parts, choices = (Part(Style.COMMAND, "rm x"),), (Choice("Yes"),)
    dash.shown["api"] = Shown("new", Kind.DIALOG, (Verb.CHOOSE,), parts=parts, choices=choices)
    dash.wait(1)
    dash.wait(1)
    assert "Not sent" in dash.press("right", "1")
    dash.deliver()
    assert dash.acts == []


def test_at_45_columns_nothing_of_a_diff_is_cut_off():
    path, code = "src/" + "deep/" * 12 + "日本語.py", "    total = compute(first, second) " * 4
    text = diff_text(file(path, f"+{code}", header="new file mode 100644\n"), width=45)
    assert has(r"\+1 −0 · new\n.*\n\+     total .*\n↪ ", text)
    assert path in squeezed(text) and squeezed(code) in squeezed(text.replace("↪", ""))


def test_odd_patches():
    assert "\\r" not in diff_text(file("a", "-x\r", "+y\r"))
    assert "+ x\\r" in diff_text(file("a", "-x", "+x\r"))
    assert "No newline at end" in diff_text(file("a", "+x", "\\ No newline at end of file"))
    assert "… and 6000 more characters" in diff_text(file("a", "+" + "x" * 10_000))
    twice = FileDiff("a", 2, 0, file("a", "+x").patch + file("a", "+y").patch, "told in part")
    assert has(r"^▍a \+2 −0 · told in part\n ┄.*\n.*\+ x\n ┄.*\n.*\+ y$", diff_text(twice))
    mode = FileDiff("run", patch="diff --git a/run b/run\nold mode 100644\nnew mode 100755\n")
    assert diff_text(mode) == "▍run +0 −0 · new mode 100755"


def test_only_what_shows_is_wrapped():
    wrapped = set()

    def block(number):
        return lambda width: wrapped.add(number) or [[], []]

    pager = Pager([block(number) for number in range(10_000)])
    pager.resize(45, 10)
    for key in ("pagedown", "end", "pageup", "home"):
        pager.press(key)
        assert len(pager.on_show()) == 10 and pager.out_of_sight()
    assert len(wrapped) < 30


@pytest.mark.parametrize("keys", [["ctrl+d"], ["ctrl+d", "f"], ["ctrl+t"]])
def test_hostile_text_stays_text(dash, keys):
    files = [file(HOSTILE + "\n", f"+{HOSTILE}"), FileDiff(HOSTILE, note=HOSTILE)]
    dash.changes[False] = Changes(files, [HOSTILE], [HOSTILE])
    dash.turns[""] = Turns([Turn(1e300, HOSTILE, f"{HOSTILE}\n\n```\n{HOSTILE}\n```")])
    text = dash.open(API, size=(160, 40)).press(*keys)
    assert "a\\x1b]52;c;eA==\\x07\\x1b[2J\\x9b\\u202e\\udc80\\r[bold]b[/] <i>" in text
    pieces = [piece for line in dash.app.canvas.lines for piece in line]
    assert not re.search("[\0-\x1f\x7f-\x9f\u202e\udc80]", "".join(each.text for each in pieces))
    assert not any(piece.style and piece.style.link for piece in pieces)


# The turns


def turns(*numbers, earlier=""):
    reply = "\n\n".join(f"step {step}" for step in range(6))
    return Turns([Turn(1e9, f"ask {n}", f"{reply}\n\nend of {n}") for n in numbers], earlier)


def test_turns_open_at_the_end_and_earlier_ones_come_without_a_jump(dash):
    dash.turns = {"": turns(3, 4, 5, 6, 7, earlier="x"), "x": UserError("the line is dead")}
    assert has(r"↑ earlier turns\n[\s\S]*❯ ask 7[\s\S]*end of 7", dash.open(API).press("ctrl+t"))
    assert "No earlier turns: the line is dead" in dash.press("home")
    dash.turns["x"], dash.is_slow = turns(1, 2), True
    assert "loading…" in dash.mouse(MouseScrollUp, 5)
    dash.is_slow = False
    assert has(r"↑ \d+ more.*\n─ .*Sep.*\n ❯ ask 3", dash.wait(1))
    assert has(r"^.*\n.*\n.*\n ❯ ask 1", dash.press("p", "p", "p"))
    assert has(r"^.*\n.*\n.*\n ❯ ask 2", dash.press("n"))
    assert "typing into api" in dash.press("right")


def test_without_a_log_there_is_the_last_message(dash):
    dash.turns[""], dash.shown["api"] = UserError("no log"), AT_REST._replace(said="All **done**")
    assert has(r"All done\n\n No turns: no log\.", dash.open(API).press("ctrl+t"))
    assert dash.style_of("done") == BOLD


TABLE = "| Test | Time |\n|---|--:|\n| `test_login` | 7 |\n| other | 120 |"
WIDE = "| File | Change | Why | Risk |\n|-|-|-|-|\n" + "| a-long-cell-of-words " * 4 + "|"


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("2**8 + 3**2 is **big**", " 2**8 + 3**2 is big"),
        ("# Head\ntext\n\n> quoted\n>\n> on", " Head\n\n text\n\n │ quoted\n │\n │ on"),
        ("3. a\n   - b\n4. c\n-", " 3. a\n    • b\n 4. c\n\n •"),
        ("```py\nif x:\n\n    y\n```", "   if x:\n\n       y"),
        ("see [docs](https://x.test)", " see docs (https://x.test)"),
        (TABLE, " Test       │ Time\n ───────────┼─────\n test_login │    7\n other      │  120"),
    ],
)
def test_markdown(markdown, expected):
    assert drawn(prose.rendered(markdown), 45) == expected


def test_a_table_that_is_too_wide_wraps_or_else_becomes_a_list():
    assert has(r"File +│ Change", drawn(prose.rendered(WIDE), 70))
    assert has(r"• File: a-long-cell-of-words\n   Change: a-", drawn(prose.rendered(WIDE), 45))


@pytest.mark.parametrize("width", [20, 45])
def test_no_word_of_a_reply_is_lost(width):
    code = "  " * 30 + "first(" + "x" * 5000 + ")"
    text = drawn(prose.rendered(f"{'> - ' * 4}{'日本 word ' * 30}\n\n```\n{code}\n```"), width)
    assert (text.count("word"), text.count("本"), text.count("x")) == (30, 30, 5000)
