"""The repository is only read, and the copies are private and go with their conversation."""

import io
import zlib
from pathlib import Path

from claude_status.system import paths
from claude_status.work.diff import jobs


def stamps(folder):
    return {
        path: (path.lstat().st_mtime_ns, path.lstat().st_ctime_ns) for path in folder.rglob("*")
    }


def copies():
    objects = Path(paths.state("changes")).glob("*/git/objects/*/*")
    return b" ".join(zlib.decompress(path.read_bytes()) for path in objects)


def test_nothing_that_the_repository_names_runs_and_nothing_in_it_is_touched(repo):
    repo.git("init", "-q", "inner")
    repo.write({"inner/file": "1\n"})
    repo.git("-C", "inner", "add", "file")
    repo.git("-C", "inner", "commit", "-qm", "Inner")
    repo.commit()
    repo.git("update-index", "--split-index")
    program = repo.home / "program"
    program.write_text(f'#!/bin/sh\ntouch "{repo.home}/ran"\ncat\n')
    program.chmod(0o755)
    named = "filter.x.clean filter.x.smudge filter.x.process diff.x.textconv diff.external"
    for folder in (repo.top, repo.top / "inner"):
        (folder / ".gitattributes").write_text("* filter=x diff=x\n")
        (folder / ".git/hooks").mkdir(exist_ok=True)
        (folder / ".git/hooks/post-index-change").symlink_to(program)
        for name in f"{named} core.fsmonitor core.pager core.sshCommand".split():
            repo.git("config", name, str(program), cwd=folder)
    (repo.home / ".gitconfig").write_text(f"[core]\nfsmonitor = {program}\n")
    (repo.top / ".git/index.lock").touch()
    before = stamps(repo.top / ".git")
    for agent, text in (("a", "one\n"), ("b", "one\ntwo\n"), ("a", "1\n")):
        with repo.turn(agent):
            repo.write({"app.py": text, "inner/file": text})
    assert repo.lines("a") == {"app.py": ["-one", "-two", "+1"]}
    assert not (repo.home / "ran").exists()
    assert stamps(repo.top / ".git") == before


def test_what_the_user_ignores_is_not_copied(repo):
    (repo.home / ".config/git").mkdir(parents=True)
    (repo.home / ".config/git/ignore").write_text("global\n")
    repo.write({".git/info/exclude": "local\n", ".gitignore": "shared\n"})
    with repo.turn("a"):
        repo.write(dict.fromkeys(["global", "local", "shared"], "secret"))
    assert repo.lines("a") == {}
    assert b"secret" not in copies()


def test_the_copies_are_private_and_go_with_their_conversation(repo):
    for agent in "ab":
        with repo.turn(agent):
            repo.write({f"{agent}.txt": f"words of {agent}\n"})
        repo.write({f"{agent}.txt": None})
    folder = Path(paths.state("changes"))
    assert not [path for path in [folder, *folder.rglob("*")] if path.stat().st_mode & 0o77]
    repo.conversations["a"].update(id="", has_ended=True)
    repo.look()
    del repo.conversations["a"]
    assert (b"words of a" in copies(), repo.lines("b")) == (False, {"b.txt": ["+words of b"]})
    repo.conversations["b"].update(id="", has_ended=True)
    repo.look()
    assert not list(folder.iterdir())


def test_a_job_that_a_killed_tracker_cut_short_is_no_fault(monkeypatch, capsys):
    faults = []
    monkeypatch.setattr("claude_status.system.log.log", faults.append)
    monkeypatch.setattr("sys.stdin", io.StringIO('{"at": 1, "to'))
    assert (jobs.main(), faults, capsys.readouterr().out) == (0, [], "")
