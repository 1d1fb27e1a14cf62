"""What people and agents do to a repository, other than edit its files."""

import os
import shutil

import pytest

from claude_status.work.diff import snapshots
from support.checkout import contents


@pytest.fixture
def upstream(repo):
    """Has a commit that the checkout lacks."""
    repo.git("checkout", "-qb", "upstream")
    repo.edit("nobody", "config.py", "= 1\n", "= 'theirs'\n")
    repo.write({"theirs.txt": "theirs\n"})
    repo.commit()
    repo.git("checkout", "-q", "-")


MOVES = ["merge -q", "pull -qr .", "checkout -q", "cherry-pick", "reset -q --hard"]


@pytest.mark.parametrize("command", MOVES)
def test_what_git_brings_in_is_not_the_agents(repo, upstream, command):
    before = repo.copy()
    with repo.turn("a"):
        repo.git(*command.split(), "upstream")
        repo.edit("a", "config.py", "= 2\n", "= 'own'\n")
    assert repo.lines("a") == {"config.py": ["-setting_2 = 2", "+setting_2 = 'own'"]}
    assert repo.changes("a").unattributed == ["config.py", "theirs.txt"]
    repo.apply(repo.changes("a"), before)


def test_its_commits_count_through_a_rebase_and_the_users_work_does_not(repo, upstream):
    with repo.turn("a"):
        repo.edit("a", "config.py", "= 9\n", "= 'own'\n")
        repo.commit()
        repo.git("rebase", "-q", "upstream")
    assert repo.lines("a") == {"config.py": ["-setting_9 = 9", "+setting_9 = 'own'"]}
    repo.edit("user", "config.py", "= 20\n", "= 'mine'\n")
    with repo.turn("a"):
        repo.git("stash", "-q")
        repo.git("checkout", "-q", "upstream")
        repo.git("stash", "pop", "-q")
    assert repo.lines("a") == {}


@pytest.mark.parametrize("merges", [False, True])
def test_a_branch_that_it_makes_and_leaves_is_its_own(repo, merges):
    os.utime(repo.top / "app.py", (1, 1))  # git may only tell whole seconds apart
    with repo.turn("a"):
        repo.git("checkout", "-qb", "fix")
        repo.write({"app.py": "one\n"})
        repo.commit()
        repo.git("checkout", "-q", "-")
        if merges:
            repo.git("merge", "-q", "fix")
    assert repo.lines("a") == {"app.py": ["-two"]}


def test_a_conflict_that_it_is_asked_to_settle(repo, upstream):
    repo.edit("user", "config.py", "= 1\n", "= 'mine'\n")
    repo.commit()
    with pytest.raises(Exception, match="exit status 1"):
        repo.git("merge", "-q", "upstream")
    before = repo.copy()
    with repo.turn("a"):
        repo.git("checkout", "-q", "--ours", "config.py")
        repo.commit()
    assert contents(repo.apply(repo.changes("a"), before)) == contents(repo.top)


@pytest.mark.parametrize("is_seen_midway", [False, True])
@pytest.mark.parametrize("ending", ["--continue", "--abort"])
@pytest.mark.parametrize("command", ["merge", "cherry-pick", "rebase"])
def test_what_comes_in_with_a_conflict_is_not_the_agents(
    repo, upstream, monkeypatch, command, ending, is_seen_midway
):
    monkeypatch.setenv("GIT_EDITOR", "true")
    repo.edit("user", "config.py", "= 1\n", "= 'mine'\n")
    repo.commit()
    with repo.turn("a"):
        with pytest.raises(Exception, match="exit status 1"):
            repo.git(command, "upstream")
        if is_seen_midway:
            repo.look()
        if ending == "--continue":
            repo.edit("a", "config.py", "=======\n", "settled = True\n")
            repo.git("add", "config.py")
        repo.git(command, ending)
        repo.write({"own.txt": "own\n"})
    settled = {"config.py": ["-=======", "+settled = True"]} if ending == "--continue" else {}
    assert repo.lines("a") == {"own.txt": ["+own"], **settled}


@pytest.mark.parametrize("kind", ["--soft", "--mixed"])
def test_a_commit_that_it_takes_back_leaves_its_work_its_own(repo, kind):
    with repo.turn("a"):
        repo.write({"app.py": "one\n"})
        repo.commit()
        repo.git("reset", "-q", kind, "HEAD~")
    assert repo.lines("a") == {"app.py": ["-two"]}


def test_the_first_commit_of_an_empty_repository_counts(repo):
    repo.top = repo.top.with_name("empty")
    repo.git("init", "-q", str(repo.top), cwd=repo.home)
    with repo.turn("a"):
        repo.write({"first.txt": "1\n"})
        repo.commit()
    assert repo.lines("a") == {"first.txt": ["+1"]}


def test_after_git_init_a_commit_ends_an_overlap(folder):
    for agent, word in (("a", "one"), ("b", "two")):
        with folder.turn(agent):
            folder.edit(agent, "app.py", word, word.upper())
    folder.git("init", "-q")
    folder.commit()
    folder.is_git = True
    folder.look()
    assert folder.rows["a"]["overlaps"] == []
    assert folder.lines("a") == {"app.py": ["-one", "+ONE"]}


def test_a_file_that_is_no_longer_ignored_is_not_new(repo):
    repo.write({".gitignore": ".env\n", ".env": "the user's\n", "src/a.py": "moved\n"})
    with repo.turn("a"):
        repo.write({".gitignore": "dist\n"})
        (repo.top / "src").rename(repo.top / "lib")
    assert repo.lines("a") == {".gitignore": ["-.env", "+dist"], "lib/a.py": []}


def test_the_users_work_stays_theirs_after_a_snapshot_has_failed(repo, monkeypatch):
    monkeypatch.setattr(snapshots, "MAX_CHANGED", 3)
    repo.write({"app.py": "one\ntwo\nthe user's\n", "notes.txt": "the user's\n"})
    with repo.turn("a"):
        repo.write({f"packages/{name}": "1\n" for name in "wxyz"})
        repo.look()
        repo.write({".git/info/exclude": "packages\n"})
        repo.edit("a", "app.py", "one", "ONE")
    assert repo.lines("a") == {"app.py": ["-one", "+ONE"]}
    assert repo.changes("a").unattributed == ["app.py"]


def test_data_that_lies_about_leaves_room_for_the_agents_work(repo, monkeypatch):
    monkeypatch.setattr(snapshots, "MAX_COPIED", 1000)
    repo.write({f"data/{number}": f"{number}" * 100 for number in range(10)})
    with repo.turn("a"):
        repo.write({"app.py": "one\n"})
    assert repo.lines("a") == {"app.py": ["-two"]}


def test_the_logs_serve_once_the_repository_has_gone(repo):
    with repo.turn("a"):
        repo.edit("a", "app.py", "one", "ONE")
    repo.conversations["gone"] = {**repo.add("gone"), "id": "", "has_ended": True}
    repo.look()
    shutil.rmtree(repo.top / ".git")
    assert repo.lines("a") == {"app.py": ["-one", "+ONE"]}


def test_an_edit_in_gits_own_folder_is_only_named(repo):
    before = repo.copy()
    with repo.turn("a"):
        repo.write({".git/MESSAGE": "Fix\n", "app.py": "one\n"})
        repo.log("a", ".git/MESSAGE", creates=True, after="Fix\n")
    repo.apply(repo.changes("a"), before)
    assert ".git/MESSAGE" in repo.changes("a").notes[0]


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_a_sparse_checkout(repo, index):
    repo.write({"in/a": "1\n", "out/b": "2\n"})
    repo.commit()
    repo.git("sparse-checkout", "init", "--cone", index)
    repo.git("sparse-checkout", "set", "in")
    with repo.turn("a"):
        repo.write({"in/a": "one\n", "in/new": "new\n"})
    assert repo.lines("a") == {"in/a": ["-1", "+one"], "in/new": ["+new"]}
    assert repo.changes("a")[1:] == ([], [])


def test_our_own_copies_are_not_copied(repo, monkeypatch):
    monkeypatch.setattr(snapshots.paths, "state", lambda *x: str(repo.top.joinpath("state", *x)))
    with repo.turn("a"):
        repo.write({"app.py": "one\n"})
    assert repo.lines("a") == {"app.py": ["-two"]}


def test_files_that_come_to_be_ignored_are_forgotten(repo):
    repo.write({"mine.log": "the user's\n", "kept.log": "1\n"})
    repo.git("add", "kept.log")
    repo.git("commit", "-qm", "Keep")
    with repo.turn("a"):
        repo.write({"build.log": "1\n"})
        repo.look()
        repo.write({".gitignore": "*.log\n"})
    assert repo.lines("a") == {".gitignore": ["+*.log"]}
    with repo.turn("a"):
        repo.write(dict.fromkeys(["build.log", "mine.log", "kept.log"], "2\n"))
    assert repo.lines("a") == {"kept.log": ["-1", "+2"]}


def test_a_change_that_is_taken_back_neither_makes_nor_ends_an_overlap(repo):
    with repo.turn("a"):
        repo.write({"app.py": "a\n"})
    with repo.turn("b"):
        repo.write({"app.py": "a\nb\n"})
        repo.look()
        repo.write({"app.py": "a\n"})
    assert (repo.lines("b"), repo.rows["a"]["overlaps"]) == ({}, [])
    with repo.turn("b"):
        repo.write({"app.py": "a\nb\n"})
    with repo.turn("c"):
        repo.git("stash", "-q")
        repo.look()
        repo.git("stash", "pop", "-q")
    assert [repo.rows[each]["overlaps"] for each in "abc"] == [["b"], ["a"], []]
