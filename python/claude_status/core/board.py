"""The board: a row per agent, most urgent first. Badges, alerts and views all show it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypedDict

from claude_status.core.reasons import Reason
from claude_status.core.states import MID_TURN, RANK, WAITING, State

VERSION = 1
EVERY_AGENT = "all"  # in place of a row's id
# tmux names a window after the file that runs. On macOS, Claude's is called `2.1.358`.
_PROGRAM = re.compile(
    r"\d+\.\d+\.\d+(-[\w.]+)?|node|bun|deno|[Pp]ython[\d.]*|(ba|z|fi|da)?sh|\[tmux]"
)
_REASON_WORDS = {
    Reason.PERMISSION: "Needs permission",
    Reason.QUESTION: "Has a question",
    Reason.DIALOG: "Shows a dialog",
    Reason.STILL_SCREEN: "Stands still, and may be at a dialog",
    Reason.TERMINAL_PROMPT: "Its command waits for you",
    Reason.PLAN: "Has a plan to approve",
    Reason.RETRYING: "Trying again",
    Reason.FAILED: "Failed",
    Reason.FINISHED: "Finished",
    Reason.COMPACTED: "Has compacted its context",
    Reason.UNREAD: "Marked unread",
    Reason.TURN: "Working",
    Reason.STALLED: "Stalled",
    Reason.COMPACTING: "Compacting its context",
    Reason.BACKGROUND: "Has work in the background",
    Reason.SCHEDULED: "Will wake itself",
    Reason.FRESH: "Ready",
    Reason.SEEN: "Ready",
    Reason.INTERRUPTED: "Interrupted",
    Reason.SUSPENDED: "Suspended",
}
_NEARLY_FULL = 0.8  # of the context


class ContextUse(TypedDict):
    used: int  # tokens
    size: int | None


class ChangeCount(TypedDict):
    files: int
    added: int  # lines
    removed: int


class Row(NamedTuple):
    """docs/list.schema.json describes each field."""

    id: str
    agent: str
    state: State
    reason: Reason
    detail: str
    since: float
    pane: str | None = None
    window: str | None = None
    session: str | None = None
    cwd: str | None = None
    session_id: str | None = None
    host: str | None = None
    pid: int | None = None
    socket: str | None = None
    window_id: str | None = None
    window_index: int | None = None
    parked: bool = False
    queued: bool = False
    title: str | None = None
    project: str | None = None
    branch: str | None = None
    title_is_private: bool = False
    activity: str | None = None
    activity_since: float | None = None
    context: ContextUse | None = None
    resets_at: float | None = None
    changes: ChangeCount | None = None
    overlaps: Sequence[str] | None = None
    overlap_files: Sequence[str] | None = None
    follow_ups: int | None = None
    undelivered: Sequence[str] | None = None
    parked_after: str | None = None

    def __hash__(self) -> int:
        return hash(self.id)  # some members are dicts

    def without_private_text(self) -> Row:
        """Drops the tool call, files' names, prompts, and a title that may be a prompt."""
        row = self._replace(activity=None, activity_since=None, overlap_files=None)
        row = row._replace(undelivered=self.undelivered and [""] * len(self.undelivered))
        if not self.title_is_private:
            return row
        repeats_title = (self.title or "")[:8] in (self.window or "")
        return row._replace(
            title=None, title_is_private=False, window="" if repeats_title else self.window
        )

    @property
    def waits(self) -> bool:
        """Whether the agent waits for the user, and is not parked."""
        return (self.state in WAITING or self.reason is Reason.DIED) and not self.parked

    @property
    def wants_a_look(self) -> bool:
        """Like `waits`, but also true of a stalled agent, which may yet go on by itself."""
        return self.waits or (self.reason is Reason.STALLED and not self.parked)

    @property
    def is_mid_turn(self) -> bool:
        return self.state in MID_TURN or self.reason is Reason.RETRYING

    @property
    def is_busy(self) -> bool:
        """Whether the agent has yet to finish, counting background work and queued prompts."""
        has_more = self.state is State.SHELLS or self.reason is Reason.SUSPENDED
        return self.is_mid_turn or has_more or bool(self.follow_ups)

    @property
    def has_gone(self) -> bool:
        """Whether the row only stands for an agent that no longer runs."""
        return self.reason in (Reason.DIED, Reason.UNDELIVERED)

    @property
    def urgency(self) -> State:
        """The state to sort by. An agent that died is idle, but as urgent as an error."""
        return State.ERROR if self.reason is Reason.DIED else self.state

    @property
    def folder(self) -> str:
        return (self.cwd or "").rstrip("/").rpartition("/")[2]

    # For people

    @property
    def state_word(self) -> str:
        """The state, or the reason where the state alone would mislead."""
        return str(self.reason if self.reason in (Reason.DIED, Reason.STALLED) else self.state)

    @property
    def name(self) -> str:
        """The best single name for the agent."""
        return self.title or self._chosen_window_name or self.checkout or self.agent

    @property
    def checkout(self) -> str:
        """Such as `api:main`."""
        return ":".join(filter(None, (self.project or self.folder, self.branch)))

    @property
    def place(self) -> str:
        """Such as `work:2`, or `work:2 review` for a window that someone has named."""
        inside = f"{self.session}:{self.window_index} {self._chosen_window_name}".rstrip()
        return " ".join(filter(None, (self.host, self.pane and inside))) or "-"

    @property
    def full_name(self) -> str:
        """Such as `Fix login (api:main, work:2)`."""
        place = self.place if self.window is not None else self.host
        if not self.title and not self.branch:  # a window's name says more than a mere folder's
            folder = "" if self._chosen_window_name else self.checkout
            return " ".join(filter(None, (place, folder)))
        where = ", ".join(filter(None, (self.checkout, place)))
        return f"{self.title} ({where})" if self.title and where else self.title or where

    @property
    def words(self) -> str:
        """What the agent wants or last said, or else what it is doing."""
        return self.detail or _REASON_WORDS.get(self.reason, "")

    @property
    def activity_words(self) -> str:
        """Like `words`, but a working agent's are its tool call."""
        if self.activity and self.reason is Reason.STALLED:
            return f"{self.words}: {self.activity}"
        return self.activity or self.words

    def words_at(self, now: float) -> str:
        """Like `activity_words`, with how long the call has run, such as `pytest -x · 4m`."""
        if not self.activity or self.activity_since is None:
            return self.words
        return f"{self.activity_words} · {age_text(now - self.activity_since)}"

    @property
    def changes_words(self) -> str:
        """Its files and lines, in a few words. Empty if it has changed nothing."""
        return count_words(self.changes) if self.changes and self.changes["files"] else ""

    @property
    def overlap_words(self) -> str:
        """Such as `shares config.py and 2 more`."""
        first, *others = self.overlap_files or [""]
        return first and f"shares {first}" + (f" and {len(others)} more" if others else "")

    @property
    def follow_up_words(self) -> str:
        """Such as `2 queued, 1 not delivered`."""
        counts = (self.follow_ups, "queued"), (len(self.undelivered or ()), "not delivered")
        return ", ".join(f"{count} {what}" for count, what in counts if count)

    @property
    def context_words(self) -> str:
        """Such as `94%`, or `120k` where the agent does not tell the size of its window."""
        if not self.context:
            return ""
        used, size = self.context["used"], self.context["size"]
        return f"{100 * used // size}%" if size else f"{max(1, round(used / 1000))}k"

    @property
    def is_nearly_full(self) -> bool:
        size = self.context and self.context["size"]
        return bool(self.context and size and self.context["used"] >= _NEARLY_FULL * size)

    @property
    def _chosen_window_name(self) -> str:
        name = self.window or ""
        return "" if name == self.agent or _PROGRAM.fullmatch(name) else name

    @classmethod
    def from_json(cls, row: dict[str, Any]) -> Row:
        known = {name: row[name] for name in cls._fields if name in row}
        return cls(**{**known, "state": State(row["state"]), "reason": Reason(row["reason"])})


def by_urgency(rows: Iterable[Row], newest_first: bool = False) -> list[Row]:
    """By rank, then last words that ask and stalls, then the longest wait. Parked rows go last."""

    def urgency(row: Row) -> tuple[bool, int, bool, float]:
        waited = -row.since if newest_first else row.since
        is_plain = row.reason not in (Reason.ASKS, Reason.STALLED)
        return row.parked, RANK[row.urgency], is_plain, waited

    return sorted(rows, key=urgency)


def count_words(count: ChangeCount) -> str:
    files = count["files"]
    return f"{files} file{'' if files == 1 else 's'} +{count['added']} −{count['removed']}"


def earlier_wait(name: str, seconds: int) -> str:
    """A wait's name ends in its start time. This moves that time when the clock is set back."""
    start, _, since = name.rpartition(" ")
    return f"{start} {round(float(since) - seconds, 3)}" if start else name


def age_text(seconds: float) -> str:
    for unit, size in (("d", 86400), ("h", 3600), ("m", 60)):
        if seconds >= size:
            return f"{int(seconds // size)}{unit}"
    return f"{max(0, int(seconds))}s"
