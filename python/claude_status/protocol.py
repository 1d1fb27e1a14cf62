"""What a command can ask the tracker, and what it gets back.

A request is one line of JSON: its fields, its `op`, the `root` of the copy that sent it, and when
it `expires`. Two versions can meet on the socket, so a field is only ever added, and always
has a default.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any, ClassVar, Generic, TypedDict, TypeVar

from claude_status.core.errors import UserError
from claude_status.core.fields import dataclass_transform
from claude_status.system import paths

Json = dict[str, Any]
Reply = TypeVar("Reply")
ASK_AGAIN = {"again": True}  # the answer of a tracker that is leaving, and has done nothing


class Done(TypedDict):
    pass


class Notice(TypedDict):
    message: str  # empty if there was somewhere to go


class HostReport(TypedDict):
    host: str
    reachable: bool
    detail: str


class _IfAny(TypedDict, total=False):
    hosts: list[HostReport]
    muted: dict[str, float | None]  # until when, by the id of a row or EVERY_AGENT
    restarts: dict[str, str]  # what each pending restart waits for, by the id of its row
    restorable: int  # conversations that wait for `restore`
    newest_first: bool  # by @claude_next_order


class Board(_IfAny):
    """docs/list.schema.json describes it."""

    version: int
    agents: list[Json]


class AgentReport(TypedDict):
    row: Json
    viewer: int  # for a session in a shared server, the pid of the process that shows it; else 0
    signals: list[str]  # what the agent's state is read from
    signal_warnings: list[str]  # signals that have stopped making sense
    rules: list[str]  # the title rule and the screen rule that last matched
    evidence: list[tuple[float, str, str, str]]  # for display only: time, signal, events, state


class Explanation(TypedDict):
    agents: list[AgentReport]


class ServerReport(TypedDict):
    socket: str
    pid: int
    answers: bool


class Health(Explanation):
    pid: int
    root: str
    version: str
    heard: int  # the number of agents' events so far
    refused: int  # agents that were turned away at the limit
    restorable: int  # conversations that wait for `restore`
    muted: bool  # whether all alerts are muted
    slow_patterns: list[str]  # the users' patterns that were too slow
    echoes: list[str]  # the words that `doctor` has sent through the hook
    servers: list[ServerReport]


class States(TypedDict):
    states: list[str]


class Log(TypedDict):
    version: int
    entries: list[Json]  # each a `Happening`, oldest first


class Routes(TypedDict):
    routes: list[dict[str, str]]  # each with `via`, `to` and `problem`


class Waiting(TypedDict):
    entries: dict[str, Json]
    starting: list[str]  # the keys of entries whose agent runs, but has not confirmed the resume
    servers: dict[str, str]  # the record's name for each server, by pid
    elsewhere: list[str]  # other sockets that have waiting entries
    hosts: list[str]  # other host names that have waiting entries
    damaged: list[str]


class Candidate(TypedDict):
    """A running agent whose conversation we could resume."""

    socket: str
    key: str  # of the agent's entry in the record
    entry: Json
    busy_reason: str  # what a restart would cut off
    has_hooks: bool
    is_moved: bool  # the status file says that the conversation went to a background process


class Restarts(TypedDict):
    restarts: list[Json]
    agents: list[Json]  # this machine's rows
    candidates: dict[str, Candidate]  # by the id of its row


class FoundEntry(TypedDict):
    entry: Json | None


class Sessions(TypedDict):
    sessions: list[str]


class FollowUps(TypedDict):
    follow_ups: list[Json]  # each a `FollowUp`, oldest first


class FoundFollowUp(TypedDict):
    row: str  # the id of the row that it is on
    follow_up: Json
    is_due: bool  # it is the next, and the agent's turn has ended


class Farewell(TypedDict):
    servers: list[str]  # as values of TMUX


@dataclass_transform(kw_only_default=True)
class _Fields:
    """Takes annotated names as keywords. Real dataclasses would add 40 ms to each command."""

    def __init__(self, **fields: object) -> None:
        vars(self).update(fields)

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({fields})"

    @classmethod
    def field_names(cls) -> set[str]:
        names = {name for kind in cls.__mro__ for name in getattr(kind, "__annotations__", ())}
        return names - {"op", "only_reads"}


class Request(_Fields, Generic[Reply]):
    op: ClassVar[str]
    only_reads: ClassVar[bool] = False  # such a request can be sent again after a hang-up
    tmux: str = ""  # the caller's server, as a value of TMUX, which the tracker then watches
    path: str = ""  # the caller's PATH, on which to find that server's tmux


class AboutAgent(Request[Reply]):
    """Names an agent by the `id` of its row, or else by `tmux` and `pane`."""

    id: str = ""
    pane: str = ""


class FromClient(Request[Reply]):
    """Comes from the named tmux client, or else from the client that shows `pane`."""

    client: str | None = None
    pane: str = ""


class ListBoard(Request[Board]):
    op = "list"
    only_reads = True
    cached: bool = False  # answer at once, without reading files or asking tmux


class WatchBoard(Request[Board]):
    """Answered again after each change."""

    op = "watch"
    only_reads = True
    local: bool = False  # leave other machines' agents out: two hosts may watch each other


class Barrier(Request[Board]):
    """Answered once every signal that has arrived is drawn. Reads no file or pane afresh."""

    op = "barrier"
    only_reads = True


class SetState(Request[Done]):
    op = "set"
    pane: str = ""
    state: str = ""
    detail: str = ""


class Park(AboutAgent[Done]):
    """Another agent, named in the same ways, may be given: the parking ends when it finishes."""

    op = "park"
    after: str = ""
    after_pane: str = ""
    after_tmux: str = ""


class MarkUnread(AboutAgent[Done]):
    op = "unread"


class Dismiss(AboutAgent[Done]):
    op = "dismiss"


class Rename(AboutAgent[Done]):
    op = "rename"
    text: str = ""  # empty to go back to the agent's own name


class Mute(AboutAgent[Done]):
    """The `id` may be EVERY_AGENT."""

    op = "mute"
    seconds: float | None = None  # None lasts until an unmute, and 0 unmutes


class Attend(Request[Done]):
    """Holds back a row's alerts while a person answers it. Send again before the time is up."""

    op = "attend"
    id: str = ""
    seconds: float = 10.0


class QueuePrompt(AboutAgent[FollowUps]):
    op = "queue"
    text: str = ""
    is_command: bool = False


class ListFollowUps(AboutAgent[FollowUps]):
    """A pane also stands for the agents that have left undelivered prompts there."""

    op = "follow_ups"
    only_reads = True


class Withdraw(AboutAgent[FollowUps]):
    """The answer has all that was asked for. A prompt at the stage `sending` was not withdrawn."""

    op = "withdraw"
    follow_up: str = ""  # empty for all


class FindFollowUp(Request[FoundFollowUp]):
    op = "follow_up"
    only_reads = True
    follow_up: str = ""


class MoveFollowUp(Request[FoundFollowUp]):
    """Moves a queued prompt to another stage, if it is still at `before`."""

    op = "move_follow_up"
    follow_up: str = ""
    before: str = ""
    after: str = ""
    note: str = ""


class NoteWindow(Request[Done]):
    """The size of an agent's context window, as the agent has told our status line."""

    op = "window"
    id: str = ""
    size: int = 0
    model: str = ""


class ListLog(Request[Log]):
    op = "log"
    only_reads = True
    since: float = 0.0


class Explain(AboutAgent[Explanation]):
    op = "explain"
    only_reads = True


class Look(AboutAgent[Json]):
    """Reads an agent's screen now. The answer is a `Sight`."""

    op = "look"
    only_reads = True


class FindConversation(AboutAgent[Json]):
    """The answer is a `Conversation`."""

    op = "conversation"
    only_reads = True


class FindChanges(AboutAgent[Json]):
    """The answer is a job for work/diff/jobs.py."""

    op = "changes"
    only_reads = True


class StatesSince(AboutAgent[States]):
    """Every state that an agent has lately been through. The board shows only a burst's last."""

    op = "states_since"
    only_reads = True
    since: float = 0.0


class Next(FromClient[Notice]):
    op = "next"


class Last(FromClient[Notice]):
    op = "last"


class Jump(FromClient[Done]):
    op = "jump"
    id: str = ""


class Ping(Request[Health]):
    op = "ping"
    only_reads = True
    is_brief: bool = False  # at once, and with no agents


class SendTestAlert(Request[Routes]):
    """Sends an alert to the clients of `tmux`, or else to the terminal of `pid`."""

    op = "alert"
    pid: int = 0


class ListCutOff(Request[Waiting]):
    op = "cut_off"
    only_reads = True
    socket: str = ""
    host: str = ""  # an earlier name of this machine, whose records become ours


class NoteResuming(Request[Done]):
    """Changes an entry of the record. A field that is None is left alone."""

    op = "resuming"
    socket: str = ""
    key: str = ""
    server: str | None = None
    pane: str | None = None
    typed: bool | None = None
    held: Sequence[str] | None = None
    session_id: str | None = None
    transcript: str | None = None


class ForgetCutOff(Request[Done]):
    op = "forget"
    socket: str = ""


class FindEntry(Request[FoundEntry]):
    """Finds an entry of the record, whether its agent runs or was cut off."""

    op = "entry"
    only_reads = True
    socket: str = ""
    key: str = ""


class ListRestarts(Request[Restarts]):
    """Callers poll this, so the answer waits for no snapshot."""

    op = "restarts"
    only_reads = True


class AddRestarts(Request[Restarts]):
    op = "add_restarts"
    restarts: Sequence[Json] = ()


class MoveRestart(Request[Restarts]):
    """Moves a restart to another stage, if it is still at `before`."""

    op = "move_restart"
    id: str = ""
    before: str = ""
    after: str = ""
    note: str = ""


class ListLookedAt(Request[Sessions]):
    """The names of the sessions that clients showed at this socket, the latest first."""

    op = "looked_at"
    only_reads = True
    socket: str = ""


class Quit(Request[Farewell]):
    """For `uninstall`: the tracker forgets everything, and ends."""

    op = "quit"


def encode(request: Request[Any], root: str = paths.ROOT, expires: float = 0.0) -> bytes:
    message = {**vars(request), "op": request.op, "root": root, "expires": expires}
    return json.dumps(message).encode() + b"\n"


def decode(message: Json, kinds: Sequence[type[Request[Any]]]) -> Request[Any]:
    for kind in kinds:
        if kind.op == message.get("op"):
            return kind(**{name: message[name] for name in kind.field_names() & message.keys()})
    raise UserError(f"the running tracker does not know {message.get('op')!r}")
