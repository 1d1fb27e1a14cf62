"""How a diff is cut up for the page."""

import json

import pytest

from claude_status.core.errors import UserError
from claude_status.core.work import Changes, FileDiff
from claude_status.views.web import diffs


def file(*lines, header="", path="a.py"):
    return FileDiff(path, 1, 0, f"diff --git a b\n{header}@@ -1 +1 @@\n" + "\n".join(lines) + "\n")


def lines_of(one):
    return diffs.outline(Changes([one]))["files"][0]["lines"][1:]


def test_nothing_in_a_line_is_hidden_or_unbounded():
    assert lines_of(file("+a\u202eb\x0c\udce9")) == ["+a\\u202eb\\x0c\\udce9"]
    assert lines_of(file("+" + "x" * 4999))[0].endswith("x … and 3,000 more characters")


def test_a_carriage_return_shows_only_where_lines_differ_in_it():
    assert lines_of(file(" a\r", "+b\r")) == [" a", "+b"]
    assert lines_of(file("-a\r", "+a")) == ["-a\\r", "+a"]


def test_a_files_several_patches_follow_each_other():
    twice = FileDiff("a", patch=file("+a").patch + file("+b", header="--- a\n+++ b\n").patch)
    assert lines_of(twice) == ["+a", "@@ -1 +1 @@", "+b"]


def test_a_file_without_lines_is_named_apart():
    script = FileDiff("run", patch="diff --git a b\nold mode 100644\nnew mode 100755\n")
    new = file("+a", header="new file mode 100644\n")
    found = diffs.outline(Changes([FileDiff("a\n.png", note="binary"), script, new]))
    assert [each["note"] for each in found["named"]] == ["binary", "mode 100755"]
    assert [(each["index"], each["note"]) for each in found["files"]] == [(2, "new")]


@pytest.mark.parametrize("width", [1, 1500])
def test_the_pieces_are_small_and_add_up(width):
    lines = [f"+{number:{width}}" for number in range(1000)]
    changes = Changes([file(*lines), file(*lines)])
    for listed in diffs.outline(changes)["files"]:
        pieces = [listed["lines"]]
        while (start := sum(map(len, pieces))) < listed["length"]:
            pieces.append(diffs.piece(changes, listed["index"], listed["digest"], start))
        assert [line for piece in pieces for line in piece][1:] == lines
        assert max(len(json.dumps(piece)) for piece in pieces) < 2 * diffs.PIECE_SIZE


@pytest.mark.parametrize("now", [Changes(), Changes([file("+b")])])
def test_two_versions_of_a_file_are_never_mixed(now):
    digest = diffs.outline(Changes([file("+a")]))["files"][0]["digest"]
    with pytest.raises(UserError, match="has changed"):
        diffs.piece(now, 0, digest, 1)
