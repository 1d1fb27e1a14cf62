"""Git takes the patch, and it makes the files that the agent made."""

import os
import random
import shutil

import pytest

from claude_status.core.errors import UserError
from claude_status.work.diff import patches, snapshots
from claude_status.work.diff.copies import MAX_FILE, content_of
from support.checkout import contents

NAMES = ["with space.txt", 'quo"te\\.txt', "new\nline", "-dash", "naïve/ü.txt", "bad\udcff", "*"]


def test_every_kind_of_change_applies(repo):
    repo.write(dict.fromkeys([*NAMES, "tool", "link", "gone", "file", "folder/x"], "old\n"))
    repo.write({"src/a.py": "moved\n", "empty": ""})
    repo.commit()
    before = repo.copy()
    with repo.turn("a"):
        repo.write(dict.fromkeys(NAMES, "caf\udce9\r\n++ b\n-- a\ndiff --git a/1 b/1\nno end"))
        repo.write({"gone": None, "link": None, "file": None, "empty": None, "empty too": ""})
        shutil.rmtree(repo.top / "folder")
        repo.write({"file/inside": "1\n", "folder": "2\n"})
        (repo.top / "tool").chmod(0o755)
        (repo.top / "link").symlink_to("/nowhere")
        (repo.top / "src").rename(repo.top / "lib")
    changes = repo.changes("a")
    assert contents(repo.apply(changes, before)) == contents(repo.top)
    assert [file[1:3] for file in changes.files if file.path in ("*", "lib/a.py")] == [
        (5, 1),
        (0, 0),
    ]


def test_huge_binary_and_odd_files_are_named(repo):
    repo.write({"earlier.iso": "x" * (MAX_FILE + 1)})
    with repo.turn("a"):
        repo.write({"huge.log": "x\n" * MAX_FILE, "logo.png": "\0PNG", "app.py": None})
        os.mkfifo(repo.top / "app.py")
    files = repo.changes("a").files
    assert [file.path for file in files] == ["app.py", "huge.log", "logo.png"]
    assert [file[3:] for file in files[1:]] == [("", "too large"), ("", "binary")]


def test_a_file_that_git_converts_is_compared_as_it_is_on_the_disk(repo):
    repo.write({".gitattributes": "*.bat text eol=crlf\n", "run.bat": "one\r\ntwo\r\n"})
    os.utime(repo.top / "run.bat", (1, 1))
    repo.commit()
    with repo.turn("a"):
        repo.write({"run.bat": "one\r\n2\r\n"})
    assert repo.lines("a") == {"run.bat": ["-two\r", "+2\r"]}


def test_a_worktree_and_a_repository_with_no_commit_work(repo):
    repo.git("worktree", "add", "-q", "../other")
    repo.top = repo.top.with_name("other")
    with repo.turn("a"):
        repo.write({"app.py": "one\n"})
    assert repo.lines("a") == {"app.py": ["-two"]}
    repo.conversations["a"]["has_ended"] = True
    repo.look()
    repo.conversations, repo.top = {}, repo.top.with_name("fresh")
    repo.git("init", "-q", str(repo.top), cwd=repo.home)
    with repo.turn("b"):
        repo.write({"first.txt": "1\n"})
    assert repo.lines("b") == {"first.txt": ["+1"]}


def test_past_the_limit_the_logs_serve_and_it_says_why(repo, monkeypatch):
    monkeypatch.setattr(snapshots, "MAX_CHANGED", 2)
    with repo.turn("a"):
        repo.write(dict.fromkeys("xyz", "1\n"))
        repo.edit("a", "app.py", "one", "ONE")
    assert repo.lines("a") == {"app.py": ["-one", "+ONE"]}
    assert "more than 2 files" in repo.changes("a").notes[0]


def test_joined_steps_hold_the_agents_own_lines_and_no_others(tmp_path):
    dice, steps, expected = random.Random(23), {}, {}
    for name in map(str, range(60)):
        lines = [f"base {number}\n" for number in range(12)]
        steps[name], expected[name] = [], set()
        for turn in range(8):
            old, is_own = "".join(lines).encode(), turn % 2 == 0
            at = dice.choice([n for n, line in enumerate(lines) if line.startswith("base")])
            removed, added = lines[at : at + dice.randint(0, 1)], [f"turn {turn}\n"]
            lines[at : at + len(removed)] = added
            if is_own:
                steps[name].append((content_of(old), content_of("".join(lines).encode())))
                expected[name] |= {*(f"-{x[:-1]}" for x in removed), f"+turn {turn}"}
    for file in patches.file_diffs(steps, str(tmp_path)):
        lines = file.patch.split("\n")
        changed = {x for x in lines if x.startswith(("+", "-")) and x[:3] not in ("+++", "---")}
        assert changed == expected.pop(file.path)
    assert not expected


def test_a_git_that_fails_in_silence_gives_no_empty_patch(repo, monkeypatch):
    with repo.turn("a"):
        repo.edit("a", "app.py", "one", "ONE")
    (repo.home / "git").write_text("#!/bin/sh\nexit 1\n")
    (repo.home / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(repo.home))
    with pytest.raises(UserError, match="git failed"):
        repo.changes("a")
