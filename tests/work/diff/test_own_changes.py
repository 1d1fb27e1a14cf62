"""Whose a change is."""

import time

from claude_status.core.work import Replacement
from support.checkout import contents


def test_shell_edits_and_commits_count_and_earlier_work_does_not(repo):
    repo.write({"app.py": "one\ntwo\nthe user's\n", "notes.txt": "the user's\n"})
    with repo.turn("a"):
        repo.write({"app.py": "ONE\ntwo\nthe user's\n", "new.py": "new\n"})
        repo.commit()
    repo.write({"new.py": "new\nthe user's, later\n"})
    assert repo.lines("a") == {"app.py": ["-one", "+ONE"], "new.py": ["+new"]}
    assert repo.rows["a"]["changes"] == {"files": 2, "added": 2, "removed": 1}
    assert repo.changes("a")[1:] == ([], [])


def test_a_turn_that_still_runs_shows_what_it_has_done(repo):
    repo.start("a")
    repo.write({"app.py": "one\n"})
    assert repo.lines("a") == {"app.py": ["-two"]}


def test_the_whole_conversation_leaves_out_what_others_did_between_its_turns(repo):
    before = repo.copy()
    for agent, number in (("a", 3), ("b", 4), ("a", 5)):
        with repo.turn(agent):
            text = (repo.top / "config.py").read_text()
            repo.write({"config.py": text.replace(f"= {number}\n", f"= '{agent}'\n")})
    assert repo.lines("a") == {"config.py": ["-setting_5 = 5", "+setting_5 = 'a'"]}
    text = (repo.apply(repo.changes("a", whole=True), before) / "config.py").read_text()
    assert "setting_3 = 'a'\nsetting_4 = 4\nsetting_5 = 'a'\n" in text


def test_a_change_to_anothers_line_is_kept_apart_and_said(repo):
    for agent, text in (("a", "1\ntwo\n"), ("b", "1\n2\n"), ("a", "1\nII\n")):
        with repo.turn(agent):
            repo.write({"app.py": text})
    [file], _, [note] = repo.changes("a", whole=True)
    assert (file.added, file.removed, "someone else" in note) == (2, 2, True)
    assert "-two" not in file.patch


def test_turns_that_overlap_go_by_their_edit_calls(repo):
    before = repo.copy()
    with repo.turn("a"), repo.turn("b"):
        repo.edit("a", "config.py", "= 1\n", "= 'a'\n")
        repo.edit("b", "config.py", "= 2\n", "= 'b'\n")
        repo.edit("a", "config.py", "= 3\n", "= 'a too'\n")
        repo.write({"made.txt": "by one of them\n"})
    assert repo.lines("b") == {"config.py": ["-setting_2 = 2", "+setting_2 = 'b'"]}
    own = ["-setting_1 = 1", "+setting_1 = 'a'", "-setting_3 = 3", "+setting_3 = 'a too'"]
    assert repo.lines("a") == {"config.py": own}
    assert repo.changes("a").unattributed == repo.changes("b").unattributed == ["made.txt"]
    text = (repo.apply(repo.changes("b"), before) / "config.py").read_text()
    assert "setting_1 = 1\nsetting_2 = 'b'\nsetting_3 = 3\n" in text


def test_only_the_time_that_overlaps_is_in_doubt(repo):
    with repo.turn("a"):
        repo.write({"early.txt": "a\n"})
        with repo.turn("b"):
            repo.write({"both.txt": "?\n"})
        repo.write({"late.txt": "a\n"})
    assert list(repo.lines("a")) == ["early.txt", "late.txt"]
    assert repo.changes("b")[:2] == ([], ["both.txt"])


def test_an_edit_call_counts_though_a_command_has_rewritten_its_line(repo):
    with repo.turn("a"), repo.turn("b"):
        repo.edit("a", "app.py", "one", "x=1")
        repo.write({"app.py": "x = 1\ntwo\n"})
    assert repo.lines("a") == {"app.py": ["-one", "+x=1"]}
    assert repo.changes("a").unattributed == ["app.py"]


def test_a_call_that_ends_after_a_snapshot_counts_once(repo):
    with repo.turn("a"), repo.turn("b"):
        repo.write({"app.py": "one\nmore\ntwo\n"})
        repo.look()
        repo.log("a", "app.py", replacements=[Replacement("one\n", "one\nmore\n")])
        repo.edit("b", "app.py", "two", "2")
    assert (repo.lines("a"), repo.lines("b")) == ({"app.py": ["+more"]}, {"app.py": ["-two", "+2"]})
    assert repo.changes("a").unattributed == []


def test_edits_that_come_before_the_first_snapshot_are_not_lost_or_guessed(repo):
    repo.write({"app.py": "one\ntwo\nthe user's\n", "notes.txt": "the user's\n"})
    with repo.turn("a", snapshot=False):
        repo.edit("a", "app.py", "one", "ONE")
        repo.write({"quick.txt": "by a command\n"})
    assert repo.lines("a") == {"app.py": ["-one", "+ONE"]}
    assert repo.changes("a").unattributed == ["app.py", "quick.txt"]


def test_what_is_written_while_a_dialog_is_open_is_not_the_agents(repo):
    with repo.turn("a") as span:
        repo.write({"app.py": "the user's\n"})
        span["dialogs"] = [[time.time() - 60, None]]
    assert repo.changes("a")[:2] == ([], ["app.py"])


def test_a_command_that_runs_as_its_dialog_closes_is_the_agents(repo):
    with repo.turn("a") as span:
        repo.write({"app.py": "one\n"})
        span["dialogs"] = [[time.time() - 60, time.time() + 0.5]]
    assert repo.lines("a") == {"app.py": ["-two"]}


def test_background_work_counts_by_its_edit_calls_and_joins_its_prompts_turn(repo):
    repo.prompt_at = time.time()
    span = repo.start("a")
    span["end"] = repo.now()
    repo.look()
    repo.edit("a", "app.py", "one", "ONE")
    repo.write({"notes.txt": "the user's\n"})
    with repo.turn("b"):
        repo.write({"b.txt": "b\n"})
    span["until"] = repo.now()
    with repo.turn("a", continues=True):
        pass
    assert repo.lines("a") == {"app.py": ["-one", "+ONE"]}
    assert repo.changes("a").unattributed == ["notes.txt"]
    assert repo.lines("b") == {"b.txt": ["+b"]}


def test_a_turn_that_the_tracker_has_lost_contests_nothing(repo):
    repo.start("a")
    repo.look()
    repo.conversations["a"]["spans"] = []
    repo.look()
    with repo.turn("b"):
        repo.write({"b.txt": "b\n"})
    assert repo.lines("b") == {"b.txt": ["+b"]}


def test_logs_serve_for_ignored_files_and_for_earlier_turns(repo):
    repo.write({".gitignore": ".env\n", ".env": "A=1\n"})
    repo.edit("a", "app.py", "one", "ONE")
    with repo.turn("a"):
        repo.edit("a", ".env", "1", "2")
        repo.edit("a", "config.py", "= 1\n", "= 'taken back'\n")
        repo.git("checkout", "-q", "config.py")
        repo.write({"app.py": "ONE\nTWO\n"})
        repo.log("a", "../elsewhere.txt", creates=True, after="")
    assert repo.lines("a") == {".env": ["-A=1", "+A=2"], "app.py": ["-two", "+TWO"]}
    assert repo.lines("a", whole=True)["app.py"] == ["-one", "-two", "+ONE", "+TWO"]
    assert "elsewhere.txt" in repo.changes("a").notes[0]


def test_outside_git_the_logs_serve(folder):
    before = folder.copy()
    with folder.turn("a"):
        folder.edit("a", "app.py", "one", "ONE")
        folder.write({"new.txt": "new\n"})
        folder.log("a", "new.txt", creates=True, after="new\n")
    folder.apply(changes := folder.changes("a"), before)
    with folder.turn("b"):
        folder.edit("b", "app.py", "two", "TWO")
    assert folder.lines("a")["app.py"] == ["-one", "+ONE"]
    assert [(before / name).read_text() for name in ("app.py", "new.txt")] == [
        "ONE\ntwo\n",
        "new\n",
    ]
    assert "outside git" in changes.notes[0]
    assert folder.rows["a"]["overlaps"] == ["b"]


def test_agents_overlap_until_the_file_is_committed_or_put_back(repo):
    def change(agent, text):
        with repo.turn(agent):
            repo.write({"app.py": text})
        return [repo.rows[each]["overlaps"] for each in sorted(repo.rows)]

    change("a", "a\n")
    assert change("b", "a\nb\n") == [["b"], ["a"]]
    assert repo.rows["a"]["overlap_files"] == ["app.py"]
    repo.commit()
    assert change("b", "a\nb\nb\n") == [[], []]
    assert change("a", "a\n") == [["b"], ["a"]]
    repo.git("checkout", "-q", "app.py")
    repo.look()
    assert repo.rows["a"]["overlaps"] == []
    assert change("b", "b\n") == [[], []]
    assert change("a", "a\n") == [["b"], ["a"]]
    repo.conversations["b"]["id"] = ""
    repo.look()
    assert repo.rows["a"]["overlaps"] == []


def test_calls_whose_logs_tell_little_are_still_attributed(repo):
    repo.write({"dos.txt": "1\r\n2\r\n", "old.txt": "moved\n", "twice.txt": "x\nx x\nx\n"})
    before = repo.copy()
    with repo.turn("a"), repo.turn("b"):
        repo.write({"dos.txt": "1\r\nII\r\nIII\r\n", "old.txt": None, "new.txt": "moved\n"})
        repo.write({"app.py": "whole\n", "config.py": "", "twice.txt": "x\nx x\n\n"})
        repo.log("a", "dos.txt", replacements=[Replacement("2", "II\nIII")])
        repo.log("a", "old.txt", deletes=True)
        repo.log("a", "new.txt", creates=True)
        repo.log("a", "app.py", creates=True, after="whole\n")
        repo.log("a", "config.py", after="")
        repo.log("a", "twice.txt", replacements=[Replacement("x", "", line=3)])
    assert contents(repo.apply(repo.changes("a"), before)) == contents(repo.top)
    assert repo.changes("b")[:2] == ([], [])


def test_a_file_with_mixed_line_ends_is_replayed_as_it_is(repo):
    repo.write({"mixed.txt": "1\r\n2\n3\n"})
    with repo.turn("a"), repo.turn("b"):
        repo.edit("a", "mixed.txt", "2\n", "two\nlines\n")
    assert repo.lines("a") == {"mixed.txt": ["-2", "+two", "+lines"]}
