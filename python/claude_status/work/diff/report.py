"""One conversation's changes: the ledger's steps, and its edit calls where we have no snapshot."""

from __future__ import annotations

import math
import os
import stat
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from claude_status.core.work import Changes, Edit, FileDiff
from claude_status.work import logs
from claude_status.work.diff import patches, replay
from claude_status.work.diff.attribution import Span
from claude_status.work.diff.copies import MAX_FILE, PLAIN_MODE, Content, content_of, quoted
from claude_status.work.diff.ledger import Ledger, Step
from claude_status.work.diff.patches import Pair

_MAX_NAMED = 20  # in one note


def report(ledger: Ledger, key: str, whole: bool, problem: str) -> Changes | None:
    """`problem` says why there is no snapshot now. None if nothing tells of the changes."""
    all_spans = ledger.spans_of(key)
    spans, since = (all_spans, 0.0) if whole else _latest_turn(ledger, key, all_spans)
    edits = ledger.edits_of(key, since)
    if edits is None and (problem or not spans):
        return None
    starts = {span.name: span.start for span in spans}
    steps = [step for step in ledger.steps if any(name in starts for name in step.turns)]
    pairs = _own_pairs(ledger, [step for step in steps if step.is_attributed], starts)

    watched_from = all_spans[0].start if all_spans else math.inf
    seen = {step.path for step in steps}
    unseen = [edit for edit in edits or () if edit.at < watched_from or edit.path not in seen]
    inside = [edit for edit in unseen if not os.path.isabs(edit.path)]
    partly_told = _add_logged(pairs, inside, ledger.top, math.inf if problem else watched_from)
    files = {each.path: each for each in patches.file_diffs(pairs, ledger.folder)}
    for path in partly_told:
        files[path] = files.get(path, FileDiff(path))._replace(note="its log lacks some text")

    notes = []
    if problem:
        notes.append(f"Edits by shell commands are not shown: {problem}.")
    elif not spans or any(edit.at < watched_from for edit in inside):
        notes.append("Edits by shell commands are not shown for turns that have no snapshot.")
    if elsewhere := [edit.path for edit in unseen if os.path.isabs(edit.path)]:
        notes.append(f"It also edited outside this folder: {_listed(elsewhere)}.")
    if split := [p for p in files if len(pairs[p]) > 1 and "\ndiff --git " in files[p].patch]:
        notes.append(f"It changed lines that someone else had written meanwhile: {_listed(split)}.")
    unattributed = sorted({step.path for step in steps if not step.is_attributed})
    return Changes(sorted(files.values()), unattributed, notes)


def _latest_turn(ledger: Ledger, key: str, spans: list[Span]) -> tuple[list[Span], float]:
    """Its spans, and its start. The end of a subagent can start a span with no new prompt."""
    if spans and not spans[-1].continues:
        return spans[-1:], spans[-1].start
    asked_at = logs.last_prompt_at(ledger.conversations[key]) or math.inf
    first = len(spans) - 1
    while first > 0 and spans[first].continues and asked_at <= (spans[first - 1].end or 0):
        first -= 1
    if first > 0:
        return spans[first:], spans[first].start
    return spans, min([asked_at, *(span.start for span in spans)])


def _own_pairs(ledger: Ledger, own: list[Step], starts: dict[str, float]) -> dict[str, list[Pair]]:
    """Each file's first pair changes nothing: it is the file as that turn found it."""
    began = {step.path: starts[step.turns[0]] for step in reversed(own)}
    found: dict[str, str] = {}
    for step in ledger.steps:
        is_own = step.is_attributed and step.turns[0] in starts
        if is_own or step.after >= began.get(step.path, math.inf):
            found.setdefault(step.path, step.old)
    versions = [*found.values(), *(version for step in own for version in (step.old, step.new))]
    read = ledger.copies.read(versions) if ledger.copies else {}
    pairs = defaultdict(list, {path: [(read[v], read[v])] for path, v in found.items()})
    for step in own:
        pairs[step.path].append((read[step.old], read[step.new]))
    return pairs


def _add_logged(
    pairs: dict[str, list[Pair]], edits: list[Edit], top: str, watched_from: float
) -> list[str]:
    """Puts these calls' steps before the others. Returns the files that the log tells in part."""
    by_path, partly_told = defaultdict(list), []
    for edit in edits:
        by_path[edit.path].append(edit)
    for path, calls in by_path.items():
        later = pairs[path][0][0] if pairs[path] else _on_disk(os.path.join(top, path))
        found = _from_log(calls, later)
        # A snapshot misses an ignored file or a submodule's, but also an edit that was taken back.
        if calls[0].at < watched_from or (found and found[-1][1].data == later.data):
            pairs[path][:0] = found
            partly_told += [path] * (len(found) < len(calls))
    return partly_told


def _from_log(edits: Sequence[Edit], later: Content) -> list[Pair]:
    """The steps of those calls that the log tells well enough, oldest first."""
    found = []
    for edit in reversed(edits):
        before = None if (whole := replay.logged(edit, later)) else replay.undo(edit, later)
        if pair := whole or (before and (before, later)):
            found.append(pair)
            later = pair[0]
    return found[::-1]


def _on_disk(path: str) -> Content:
    with suppress(OSError):
        found = os.lstat(path)
        if stat.S_ISREG(found.st_mode):
            with open(path, "rb") as stream:
                mode = "100755" if found.st_mode & stat.S_IXUSR else PLAIN_MODE
                return content_of(stream.read(MAX_FILE + 1), mode)
    return Content()


def _listed(paths: Sequence[str]) -> str:
    names = sorted(set(paths))
    more = f" and {len(names) - _MAX_NAMED} more" if len(names) > _MAX_NAMED else ""
    return ", ".join(map(quoted, names[:_MAX_NAMED])) + more
