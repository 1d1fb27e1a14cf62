"""Carries out the tracker's jobs on one checkout, in a worker or in a command.

A job has the checkout's `top` and `is_git`, the name of our `folder` for it, the time `at` which it
was made, and its `conversations`. features/changes/ makes the jobs.
"""

from __future__ import annotations

import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from claude_status.core.errors import UserError
from claude_status.system import paths
from claude_status.system.locks import locked
from claude_status.system.log import contained
from claude_status.work.diff.copies import Copies
from claude_status.work.diff.snapshots import Snapshots

if TYPE_CHECKING:
    from claude_status.core.work import Changes
    from claude_status.work.diff.ledger import Ledger

# The other imports are inside the functions, so that a snapshot starts at once.

Json = dict[str, Any]
_MAX_SHARED = 100  # files, on one row
_MAX_LOGGED = 5000  # files, of one conversation outside git


def main() -> int:
    try:
        job = json.load(sys.stdin)
    except ValueError:  # the tracker was killed before it had written the job
        return 0
    # A full disk, a missing git or a plugin folder that is being deleted is no fault of ours.
    with contained(), suppress(OSError, UserError, ImportError):
        print(json.dumps(work(job)))
    return 0


def work(job: Json) -> Json:
    """Gives the rows' members, by conversation, and whether a second look could tell more."""
    conversations = job["conversations"]
    ended = [key for key, each in conversations.items() if each["has_ended"]]
    if len(ended) == len(conversations):
        shutil.rmtree(_folder(job), ignore_errors=True)
        return {"rows": {}}
    copies, problem = _snapshot(job)
    if job.get("only_snapshot"):
        return {"rows": {}}
    from claude_status.core.work import count_of
    from claude_status.work.diff.overlaps import shared_files
    from claude_status.work.diff.report import report

    rows: Json = {key: {} for key, each in conversations.items() if each["id"]}
    with _ledger(job, copies, ended) as ledger:
        for key in (key for key in rows if conversations[key]["needs_count"]):
            changes = report(ledger, key, False, problem)
            rows[key]["changes"] = changes and count_of(changes)
            if changes and not copies:
                files = {*ledger.logged_files.get(key, ()), *(each.path for each in changes.files)}
                ledger.logged_files[key] = sorted(files)[:_MAX_LOGGED]
        shared = sorted(shared_files(ledger, rows).items())
    for key, members in rows.items():
        its = [(path, keys) for path, keys in shared if key in keys]
        others = {other for _, keys in its for other in keys} - {key}
        members["overlaps"] = sorted(conversations[other]["id"] for other in others)
        members["overlap_files"] = [path for path, _ in its[:_MAX_SHARED]]
    return {"rows": rows, "is_in_doubt": ledger.is_in_doubt}


def changes_of(job: Json, key: str, whole: bool) -> Changes:
    from claude_status.work.diff.report import report

    spans = job["conversations"][key]["spans"]
    copies, problem = _snapshot(job, after=spans[-1]["until"] if spans else 0.0)
    with _ledger(job, copies, []) as ledger:
        changes = report(ledger, key, whole, problem)
    if changes is None:
        why = problem or "no turn of it has been seen yet"
        raise UserError(f"its changes are not known: {why}, and no log of it tells of edits")
    return changes


def _snapshot(job: Json, after: float | None = None) -> tuple[Copies | None, str]:
    """Takes one, unless there is one from `after` that time. The text says why that failed."""
    os.makedirs(paths.state("changes"), mode=0o700, exist_ok=True)
    if not job["is_git"]:
        return None, "it works outside git"
    if job["top"] == os.path.realpath(paths.home()):
        return None, "we copy no files from a checkout that is the whole home"
    copies = None
    try:
        copies = Copies(_folder(job), job["top"])
        if after is None or Snapshots(copies).state()["at"] < after:
            Snapshots(copies).take()
    except (UserError, OSError) as error:
        return copies, str(error)
    return copies, ""


@contextmanager
def _ledger(job: Json, copies: Copies | None, ended: list[str]) -> Iterator[Ledger]:
    from claude_status.work.diff.ledger import Ledger

    with locked(os.path.join(_folder(job), "ledger.lock")):
        ledger = Ledger(_folder(job), job["top"], copies)
        ledger.hear(job["at"], job["conversations"])
        ledger.attribute(for_good=bool(ended))
        yield ledger
        ledger.save(ended)


def _folder(job: Json) -> str:
    return paths.state("changes", job["folder"])
