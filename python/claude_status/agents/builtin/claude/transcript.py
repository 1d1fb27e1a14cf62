"""Claude Code's transcript, which tells of calls and unhooked endings. See reader.py."""

from __future__ import annotations

import re

from claude_status.agents.builtin.claude import usage
from claude_status.agents.builtin.claude.turn import (
    SETTLE,
    SUBAGENT,
    TEAMMATE,
    Phase,
    Turn,
    call_key,
)
from claude_status.agents.payloads import brief, dig, logged_at, objects, text
from claude_status.agents.reader import Events, Json, ask_key
from claude_status.core import events as ev
from claude_status.core.asks import Receipt

_NO_COMPACTION = re.compile("^<local-command-stdout>(Compaction cancel|Not enough messages)")


def read(turn: Turn, entry: Json) -> Events:
    written_at = logged_at(entry) or turn.now
    if entry.get("isSidechain") or text(entry, "type").startswith("api-request"):
        return
    if entry.get("type") == "assistant":
        turn.turns_without_log = 0
    yield from _teammates_logged(turn, entry, written_at)
    said = text(entry, "message", "content") or "".join(
        text(block, "text") for block in objects(entry, "message", "content")
    )
    is_interrupt = entry.get("type") == "user" and said.startswith("[Request interrupted")
    if written_at < turn.prompt_at or (is_interrupt and _precedes_open_dialog(turn, written_at)):
        if is_interrupt:
            turn.note_late_interrupt(entry)
        return
    if "promptSource" in entry and written_at >= turn.hook_at:  # a queued turn has no hook
        turn.prompt_id = text(entry, "promptId")
    yield from _calls_logged(turn, entry, written_at)
    yield from usage.read_limit(turn, entry)
    if entry.get("type") == "assistant" and said:
        turn.said = said
    elif dig(entry, "toolUseResult") is not None and not turn.calls:
        turn.said = ""  # those words were about the calls that have now ended
    if is_interrupt:
        yield from _end_by_log(turn, ev.Interrupted())
    elif entry.get("isMeta") and said.startswith("Stop hook feedback"):
        if written_at >= turn.hook_at:  # else the line is about an earlier Stop
            yield from turn.go_on()
    elif entry.get("isApiErrorMessage"):
        # With hooks, StopFailure says so; some of these lines are followed by a recovery.
        if not turn.agent.has_hooks:
            yield from _end_by_log(turn, ev.TurnFailed(said))
    elif dig(entry, "message", "stop_reason") == "end_turn":
        turn.last_words = turn.last_words if turn.agent.has_hooks else brief(said)
    elif entry.get("operation") == "dequeue" and turn.agent.has_hooks:
        is_at_rest = turn.status not in ("", "busy") and not turn.is_active()
        if written_at >= turn.hook_at and (not is_at_rest or turn.has_subagents()):
            turn.prompt_at = written_at + 0.05  # the ended turn's last lines follow this one
            yield from turn.go_on()
    elif _NO_COMPACTION.search(text(entry, "content")):
        if turn.facts.compacting and written_at >= turn.hook_at:
            yield from _end_by_log(turn, ev.Interrupted())
    elif entry.get("operation") in ("remove", "popAll"):
        turn.has_queued_prompt = False  # the prompt has joined this turn, or was taken back
    elif entry.get("subtype") == "turn_duration":
        yield from _turn_logged(turn, entry)


def _calls_logged(turn: Turn, entry: Json, written_at: float) -> Events:
    blocks = objects(entry, "message", "content")
    for call in (block for block in blocks if block.get("type") == "tool_use"):
        key = call_key(text(call, "name"), call.get("input"), turn.cwd)
        turn.calls = dict([*turn.calls.items(), (text(call, "id"), key)][-32:])
        if _is_news(turn, written_at):
            yield from turn.go_on()
    _note_receipts(turn, entry, blocks)
    # 2.1.358 logs a call's start, and so its approval. 2.1.220 logs only its result.
    for id in (text(entry, "toolUseId"), *(text(block, "tool_use_id") for block in blocks)):
        if (key := turn.calls.pop(id, "")) and written_at >= turn.asked_at:
            yield from turn.call_goes_on(key, ev.MAIN)
    if dig(entry, "toolUseResult", "backgroundTaskId") and turn.facts.working:
        yield ev.TaskStarted("shell:")  # Stop lists it again, but Esc brings no Stop


def _note_receipts(turn: Turn, entry: Json, blocks: list[Json]) -> None:
    """Only a hook's decision that came first is logged, and for a Yes not until the tool ends."""
    ids = [(Receipt.STARTED, text(entry, "toolUseId"))]
    ids += [(Receipt.SETTLED, text(block, "tool_use_id")) for block in blocks]
    if text(entry, "attachment", "type") == "hook_permission_decision":
        ids.append((Receipt.DECIDED, text(entry, "attachment", "toolUseID")))
    turn.receipts += [
        (kind, ask_key(turn.calls[id], ev.MAIN)) for kind, id in ids if id in turn.calls
    ]


def _teammates_logged(turn: Turn, entry: Json, written_at: float) -> Events:
    """A message within a team starts a turn with no hook, or joins the one that runs."""
    mail = text(entry, "message", "content")
    if "<teammate-message" in mail and _is_news(turn, written_at):
        yield from turn.go_on()
    for letter in (mail, *(text(m, "text") for m in objects(entry, "attachment", "messages"))):
        for name in re.findall(
            r'"(?:idle_notification|shutdown_approved)",.*?"from":"(.*?)"', letter
        ):
            yield ev.TaskEnded(TEAMMATE + name)


def _is_news(turn: Turn, written_at: float) -> bool:
    """Whether a line that shows a turn at work is newer than every other signal."""
    return turn.agent.has_hooks and written_at >= turn.hook_at and turn.status in ("", "busy")


def _precedes_open_dialog(turn: Turn, written_at: float) -> bool:
    """After Esc, a queued turn starts with no hook, and can ask before the Esc's line is read."""
    is_open = turn.phase == Phase.AT_DIALOG and turn.status == "waiting"
    return is_open and written_at < turn.asked_at


def _turn_logged(turn: Turn, entry: Json) -> Events:
    """A turn ran to its end. This is news only if its Stop hook was never heard."""
    if not turn.agent.has_hooks and entry.get("pendingBackgroundAgentCount"):
        yield ev.Background((SUBAGENT,))
        yield from _end_by_log(turn, ev.TurnEnded(turn.last_words))
    elif not turn.agent.has_hooks and turn.has_subagents():
        yield ev.Background()
    elif turn.file_misses_stop() and not turn.has_queued_prompt:
        turn.after(SETTLE * 4, "stale")


def _end_by_log(turn: Turn, event: ev.Event) -> Events:
    """The transcript lags, so the file still has the last word on what happened since."""
    yield from turn.end(event)
    turn.status_read_at = turn.now
    turn.after(SETTLE, "settled")
