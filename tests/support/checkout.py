"""A real git checkout, with the tracker's jobs and the agents' logs played by hand."""

import json
import os
import shutil
import subprocess
import time
from contextlib import contextmanager

from claude_status.core.work import Edit, Replacement
from claude_status.work import logs
from claude_status.work.diff import jobs
from support.waiting import wait_for

GIT = ("git", "-c", "user.name=T", "-c", "user.email=t@example.com", "-c", "gc.auto=0")
_TICK = 0.011  # a file's time comes from a clock that may be this coarse


class Checkout:
    def __init__(self, folder, monkeypatch, files, is_git=True):
        self.top, self.home = folder.resolve() / "project", folder.resolve() / "home"
        self.is_git, self.conversations, self.edits, self.rows = is_git, {}, {}, {}
        self.home.mkdir()
        monkeypatch.setenv("HOME", str(self.home))
        monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
        monkeypatch.setattr(logs, "edits", self._edits)
        monkeypatch.setattr(logs, "last_prompt_at", lambda conversation: self.prompt_at)
        self.prompt_at = 0.0
        self.top.mkdir()
        self.write(files)
        if is_git:
            self.git("init", "-q")
            self.commit()

    def _edits(self, conversation, since):
        return [edit for edit in self.edits.get(conversation.session_id, ()) if edit.at >= since]

    def git(self, *arguments, stdin=None, cwd=None):
        command = [*GIT, *arguments]
        return subprocess.check_output(command, cwd=cwd or self.top, input=stdin).decode()

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "Work", "--allow-empty")

    def write(self, files):
        """As a shell command or the user does. None deletes."""
        for name, text in files.items():
            path = self.top / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink() if text is None else path.write_bytes(os.fsencode(text))

    def edit(self, agent, name, old, new):
        """As an edit call does, whose log has only the replaced text."""
        path = self.top / name
        self.write({name: path.read_bytes().decode().replace(old, new, 1)})
        self.log(agent, name, replacements=[Replacement(old, new)])

    def log(self, agent, name, **told):
        self.edits.setdefault(agent, []).append(Edit(time.time(), str(self.top / name), **told))

    def now(self):
        time.sleep(_TICK)
        at = time.time()
        time.sleep(_TICK)
        return at

    def add(self, agent):
        about = {"agent": "claude", "session_id": agent, "cwd": "", "log_path": "", "env": {}}
        new = {"about": about, "id": agent, "spans": [], "needs_count": True, "has_ended": False}
        return self.conversations.setdefault(agent, new)

    def start(self, agent, snapshot=True, **more):
        span = {"start": self.now(), "end": None, "until": None, "dialogs": [], **more}
        self.add(agent)["spans"].append(span)
        if snapshot:
            self.look(only_snapshot=True)
        return span

    def end(self, agent):
        span = self.conversations[agent]["spans"][-1]
        span["end"] = span["until"] = self.now()
        self.look()

    @contextmanager
    def turn(self, agent, **more):
        yield self.start(agent, **more)
        self.end(agent)

    def job(self):
        here = {"top": str(self.top), "is_git": self.is_git, "folder": "project"}
        return {"at": time.time(), "conversations": self.conversations, **here}

    def look(self, **more):
        self.rows.update(jobs.work({**self.job(), **more})["rows"])

    def changes(self, agent, whole=False):
        return jobs.changes_of(self.job(), agent, whole)

    def lines(self, agent, whole=False):
        """The added and removed lines of each file."""
        return {
            file.path: [
                line
                for line in file.patch.partition("\n@@")[2].split("\n")
                if line[:1] in ("+", "-")
            ]
            for file in self.changes(agent, whole).files
        }

    def copy(self):
        """Of the files as they are now."""
        ignore = shutil.ignore_patterns(".git")
        return shutil.copytree(self.top, self.home / str(time.time()), True, ignore)

    def apply(self, changes, folder):
        patch = os.fsencode("".join(file.patch for file in changes.files))
        self.git("apply", "--whitespace=nowarn", stdin=patch, cwd=folder)
        return folder


def contents(folder):
    return {
        str(path.relative_to(folder)): (
            os.readlink(path)
            if path.is_symlink()
            else (path.read_bytes(), path.stat().st_mode & 64)
        )
        for path in folder.rglob("*")
        if ".git" not in path.parts and (path.is_symlink() or path.is_file())
    }


def wait_for_snapshot(sandbox, after=0.0):
    """Of the real worker, in any checkout."""

    def times():
        notes = sandbox.state.glob("changes/*/git/state.json")
        return [json.loads(each.read_text())["at"] for each in notes]

    wait_for(lambda: max(times(), default=0.0) > after)
