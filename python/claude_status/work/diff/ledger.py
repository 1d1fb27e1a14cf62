"""The record of one checkout: the turns that ran in it, and whose each change was."""

from __future__ import annotations

import json
import os
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from claude_status.core.work import Conversation, Edit
from claude_status.system.files import write_private
from claude_status.system.stored import Format, Json, Unreadable, known_members
from claude_status.work import logs
from claude_status.work.diff import attribution
from claude_status.work.diff.attribution import LOG_LAG, Span
from claude_status.work.diff.copies import BY_GIT, IGNORED, Change, Copies, id_of
from claude_status.work.diff.snapshots import MAX_COPIED, Snapshots

FORMAT = Format()
MAX_TURNS = 500  # of one conversation
MAX_STEPS = 50_000
_SWEEP_AFTER = 32 << 20  # bytes of new copies


class Step(NamedTuple):
    path: str
    old: str  # a version
    new: str
    turns: Sequence[str]  # the name of the span that made it, or those of all that may have
    is_attributed: bool
    head: str
    after: float  # it was made no earlier


class Ledger:
    """Hold the checkout's lock from making one until `save`. Outside git there are no `copies`."""

    def __init__(self, folder: str, top: str, copies: Copies | None) -> None:
        self.folder, self.top, self.copies = folder, top, copies
        self._path = os.path.join(folder, "ledger.json")
        stored: Json = {}
        with suppress(FileNotFoundError, Unreadable):
            stored = FORMAT.read(self._path)
        self._told_at: float = stored.get("told_at", 0.0)
        self.conversations: dict[str, Conversation] = {}
        self._spans = {s.name: s for s in (Span(*each) for each in stored.get("spans", ()))}
        self._steps = [Step(*each) for each in stored.get("steps", ())]
        # A log or a turn's start can reach us late, so a change is decided anew while it is fresh.
        self._fresh = [Change(*each) for each in stored.get("fresh", ())]
        self._fresh_steps: list[Step] = []
        self.logged_files: dict[str, list[str]] = stored.get("logged_files", {})
        self._edits: dict[str, tuple[float, list[Edit] | None]] = {}
        self._files_read: list[str] = []

    @property
    def steps(self) -> list[Step]:
        """Oldest first. They are of no use once git can no longer read the checkout."""
        return self._steps + self._fresh_steps if self.copies else []

    @property
    def is_in_doubt(self) -> bool:
        """Whether a log that lags could still settle something."""
        return any(not step.is_attributed for step in self._fresh_steps)

    def spans_of(self, conversation: str) -> list[Span]:
        return [span for span in self._spans.values() if span.conversation == conversation]

    def edits_of(self, conversation: str, since: float) -> list[Edit] | None:
        """With paths from the top of the checkout, where they are inside it."""
        if conversation not in self.conversations:
            return None
        if conversation not in self._edits or since < self._edits[conversation][0]:
            edits = logs.edits(self.conversations[conversation], since)
            self._edits[conversation] = since, edits and [*map(self._from_top, edits)]
        edits = self._edits[conversation][1]
        return edits and [edit for edit in edits if edit.at >= since]

    def _from_top(self, edit: Edit) -> Edit:
        path = os.path.realpath(edit.path.replace("\0", ""))
        inside = path.removeprefix(os.path.join(self.top, ""))
        is_gits = ".git" in inside.split("/")  # `git apply` refuses a patch with such a path
        return edit._replace(path=path if is_gits else inside)

    def hear(self, told_at: float, conversations: Json) -> None:
        """Takes what the tracker knew at `told_at`. Two workers can arrive out of order."""
        is_news = not told_at < self._told_at <= time.time()
        told: dict[str, Span] = {}
        for key, each in conversations.items():
            self.conversations[key] = Conversation(**known_members(Conversation, each["about"]))
            told |= {s.name: s for s in (Span(key, **times) for times in each["spans"])}
        if not is_news:
            self._spans |= {name: span for name, span in told.items() if name not in self._spans}
            return
        for name, span in self._spans.items():
            if name not in told and span.until is None:  # the tracker has lost it
                self._spans[name] = span._replace(
                    end=span.end or self._told_at, until=self._told_at
                )
        self._spans |= told
        self._told_at = told_at

    def attribute(self, *, for_good: bool) -> None:
        if not self.copies:
            return
        unread = Snapshots(self.copies).unread()
        self._files_read = list(unread)
        changes = list(
            dict.fromkeys([*self._fresh, *(c for each in unread.values() for c in each)])
        )
        ignored = {each.path for each in changes if each.doubt == IGNORED}
        changes = [each for each in changes if each.path not in ignored]
        self._steps = [each for each in self._steps if each.path not in ignored]
        now = time.time()
        self._fresh = [c for c in changes if abs(now - c.seen_at) < LOG_LAG and not for_good]
        fresh = set(self._fresh)
        self._steps += self._decide([each for each in changes if each not in fresh], self.copies)
        self._fresh_steps = self._decide(self._fresh, self.copies)

    def _decide(self, changes: list[Change], copies: Copies) -> list[Step]:
        earliest = min((each.earliest for each in changes), default=0.0)
        spans = [span for span in self._spans.values() if (span.until or earliest) >= earliest]
        found = [(c, near) for c in changes if (near := attribution.spans_near(c, spans))]
        unsure = {c: near for c, near in found if not attribution.sure_owner(c, near)}
        edits: dict[tuple[str, str], list[Edit]] = defaultdict(list)
        for key in {span.conversation for near in unsure.values() for span in near}:
            since = max(earliest, min(s.start for s in spans if s.conversation == key))
            for edit in self.edits_of(key, since) or ():
                edits[key, edit.path].append(edit)
        edited = {path for _, path in edits}
        contents = copies.read(v for c in unsure if c.path in edited for v in (c.old, c.new))
        steps = []
        for change, near in found:
            path, old, new = change[:3]
            if change in unsure and path in edited and change.doubt != BY_GIT:
                known = {contents[old]: old, contents[new]: new}
                calls = {span.conversation: edits[span.conversation, path] for span in near}
                parts = attribution.divide(change, near, contents[old], contents[new], calls)
                made = [
                    (span, known.get(a) or copies.add(a), known.get(b) or copies.add(b))
                    for span, a, b in parts
                ]
            else:
                made = [(attribution.only_worker(change, near), old, new)]
            for span, before, after in made:
                turns = [each.name for each in ([span] if span else near)]
                steps.append(
                    Step(path, before, after, turns, bool(span), change.head, change.earliest)
                )
        return steps

    def save(self, ended: Sequence[str] = ()) -> None:
        """All that only the `ended` conversations needed is deleted."""
        snapshots = self.copies and Snapshots(self.copies)
        state = snapshots.state() if snapshots else {}
        grown = state.get("copied", 0) - state.get("copied_when_swept", 0)
        is_full = state.get("copied_when_swept", 0) > MAX_COPIED // 2 and grown > _SWEEP_AFTER
        self._forget(ended, is_full or len(self._steps) > MAX_STEPS)
        members = {"spans": [*self._spans.values()], "steps": self._steps, "fresh": self._fresh}
        stored = {"told_at": self._told_at, "logged_files": self.logged_files, **members}
        write_private(self._path, json.dumps({"version": FORMAT.version, **stored}))
        for path in self._files_read:
            os.unlink(path)
        if snapshots and state["at"] and (ended or grown > _SWEEP_AFTER):
            used = [(each.old, each.new) for each in self.steps]
            used += [(each.old, each.new) for each in self._fresh]
            snapshots.forget_all_but({id_of(version) for pair in used for version in pair})

    def _forget(self, ended: Sequence[str], needs_room: bool) -> None:
        """To make room, the older half of each conversation's turns goes."""
        by_conversation = defaultdict(list)
        for span in self._spans.values():
            by_conversation[span.conversation].append(span)
        self._spans = {
            span.name: span
            for key, spans in by_conversation.items()
            if key not in ended
            for span in spans[len(spans) // 2 if needs_room else -MAX_TURNS :]
        }
        self._steps = [step for step in self._steps if any(t in self._spans for t in step.turns)]
        self.logged_files = {k: paths for k, paths in self.logged_files.items() if k not in ended}
