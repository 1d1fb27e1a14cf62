"""Finds the uncommitted files that more than one conversation has changed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence

from claude_status.work.diff.copies import Copies, id_of, is_same
from claude_status.work.diff.ledger import Ledger, Step
from claude_status.work.diff.snapshots import Snapshots


def shared_files(ledger: Ledger, live: Collection[str]) -> dict[str, set[str]]:
    """The live conversations that have changed each such file."""
    writers: dict[str, set[str]] = defaultdict(set)
    steps: dict[str, list[Step]] = defaultdict(list)
    for step in ledger.steps:
        steps[step.path].append(step)
    for key in () if ledger.copies else live:
        for path in ledger.logged_files.get(key, ()):
            writers[path].add(key)
    contested = {p: each for p, each in steps.items() if len(_writers(each, live)) > 1}
    if ledger.copies and contested:
        for path, uncommitted in _uncommitted(ledger.copies, contested).items():
            writers[path] |= _writers(uncommitted, live)
    return {path: keys for path, keys in writers.items() if len(keys) > 1}


def _writers(steps: Sequence[Step], live: Collection[str]) -> set[str]:
    keys = {step.turns[0].rpartition(" ")[0] for step in steps if step.is_attributed}
    return keys.intersection(live)


def _standing(steps: Sequence[Step]) -> list[Step]:
    """Without those that their own turn took back, as `git stash pop` does."""
    kept: list[Step] = []
    for step in steps:
        is_paired = kept and (kept[-1].turns, kept[-1].head) == (step.turns, step.head)
        if is_paired and is_same(kept[-1].old, step.new):
            kept.pop()
        else:
            kept.append(step)
    return kept


def _uncommitted(copies: Copies, steps: dict[str, list[Step]]) -> dict[str, list[Step]]:
    """The steps since each file was last committed, or last put back as it was committed."""
    head = copies.repository.head
    paths = [path for path in steps if "\n" not in path]  # git reads a name from each line
    names = list({f"{c}:{path}" for path in paths for c in (head, *(s.head for s in steps[path]))})
    known = [name for name in names if not name.startswith(":")]
    ids = defaultdict(str, {n: line[0] for n, line in zip(known, copies.describe(known)) if line})
    on_disk = Snapshots(copies).versions("index", paths)
    found: dict[str, list[Step]] = {}
    for path in paths:
        committed, found[path] = ids[f"{head}:{path}"], []
        if id_of(on_disk.get(path, "")) == committed:
            continue
        for step in reversed(_standing(steps[path])):
            if id_of(step.new) == committed or ids[f"{step.head}:{path}"] != committed:
                break
            found[path].append(step)
            if id_of(step.old) == committed:
                break
    return found
