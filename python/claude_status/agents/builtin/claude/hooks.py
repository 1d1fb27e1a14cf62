"""Claude Code's hooks, which say what happened. See reader.py."""

from __future__ import annotations

import re

from claude_status.agents.builtin.claude import activity, usage
from claude_status.agents.builtin.claude.asks import ask_of
from claude_status.agents.builtin.claude.turn import (
    DIALOG_TOOLS,
    SUBAGENT,
    TEAMMATE,
    Cron,
    Phase,
    Turn,
    call_key,
    digest_of,
)
from claude_status.agents.payloads import brief, describe_tool, objects, text
from claude_status.agents.reader import UNNAMED, Events, Json
from claude_status.agents.spec import Role
from claude_status.core import events as ev
from claude_status.core.reasons import Reason

_NOTICES = {"permission_prompt": Reason.PERMISSION, "elicitation_dialog": Reason.QUESTION}
_PASTE_TAG = re.compile(r'</?pasted_content id="\w+">')
_TURN_HOOKS = ("UserPromptSubmit", "Stop", "StopFailure", "PreCompact", "PostCompact")
_SESSION_HOOKS = ("SessionStart", "SessionEnd")


def read(turn: Turn, event: str, payload: Json) -> Events:
    owner = text(payload, "agent_id")
    # The status file can name a resumed conversation first, and then its log has been measured.
    is_measured = payload.get("source") == "resume" and payload.get("session_id") == turn.session_id
    resumed_tokens = turn.tokens if is_measured else 0
    if not owner:
        turn.follow_session(payload)
        mode = text(payload, "permission_mode")
        turn.report_modes("default" if mode == "manual" else mode)
    yield from _dialogs(turn, event, payload, owner)
    if event == "SubagentStart":
        yield ev.TaskStarted(SUBAGENT + owner)
        activity.follow_subagent(turn, owner)
    elif event == "SubagentStop" and SUBAGENT + owner not in turn.facts.tasks:
        # An agent that we never saw start writes a compaction's summary, or answers /btw.
        if turn.phase == Phase.ASIDE:
            yield from turn.finish()
        elif not turn.facts.compacting:
            turn.leave(Phase.SUMMARY)
        elif turn.phase != Phase.STOPPING:
            turn.phase = Phase.SUMMARY
    elif event in ("SubagentStop", "StopFailure") and owner:
        turn.end_subagent(SUBAGENT + owner)
    elif not owner:
        yield from _main_agent(turn, event, payload)
        turn.prompt_id = text(payload, "prompt_id") or turn.prompt_id
        turn.tokens = turn.tokens or resumed_tokens
        usage.read_hook(turn, payload)


def _dialogs(turn: Turn, event: str, payload: Json, owner: str) -> Events:
    tool, server = text(payload, "tool_name"), "mcp:" + text(payload, "mcp_server_name")
    notice, message = text(payload, "notification_type"), text(payload, "message")
    key = call_key(tool, payload.get("tool_input"), turn.cwd)
    if event == "PermissionRequest":
        detail = describe_tool(tool, payload.get("tool_input"))
        reason = DIALOG_TOOLS.get(tool, Reason.PERMISSION)
        yield from _open(turn, ev.DialogOpened(key, reason, detail, owner))
        ask = ask_of(payload)
        turn.note_ask(key, owner, ask and ask._replace(is_subagents=bool(owner)))
    elif event == "Elicitation":
        yield from _open(turn, ev.DialogOpened(server, Reason.QUESTION, message, owner))
    elif event == "ElicitationResult":
        yield ev.DialogClosed(server, owner)
        yield ev.DialogClosed(UNNAMED)
    elif event in ("PostToolUse", "PostToolUseFailure"):
        yield from turn.call_goes_on(key, owner)
    elif event in ("SubagentStop", "StopFailure") and owner:
        yield ev.DialogClosed(owner=owner)
    elif notice in _NOTICES and not turn.facts.dialogs:
        yield from _open(turn, ev.DialogOpened(UNNAMED, _NOTICES[notice], message))


def _open(turn: Turn, dialog: ev.DialogOpened) -> Events:
    turn.hook_at = turn.asked_at = turn.now
    yield ev.DialogClosed(UNNAMED)
    if not dialog.owner:
        yield from turn.go_on()
        turn.phase = Phase.AT_DIALOG
    yield dialog


def _main_agent(turn: Turn, event: str, payload: Json) -> Events:
    if event in _TURN_HOOKS + _SESSION_HOOKS:
        turn.hook_at = turn.now
    if event == "UserPromptSubmit" and not turn.status:
        turn.shown_session = ""  # a list of jobs takes no prompt, so its title was left over
    resumes_compacted = event == "SessionStart" and payload.get("source") == "compact"
    if event == "UserPromptSubmit":
        yield from _prompt(turn, payload)
    elif event == "PostToolUse":
        if turn.facts.outcome.reason is not Reason.INTERRUPTED:
            yield from turn.go_on()
        yield from _background_work(turn, text(payload, "tool_name"), payload)
    elif event == "Stop":
        yield from _stop(turn, payload)
    elif event == "StopFailure":
        detail = text(payload, "last_assistant_message") or text(payload, "error_details")
        yield from turn.end(ev.TurnFailed(detail or text(payload, "error")))
    elif event == "PreCompact":
        if payload.get("trigger") == "manual":
            if turn.phase == Phase.STOPPING:
                yield from turn.finish()  # the file may go from one to the other with no rest
            turn.prompt_at = turn.now  # the transcript may yet tell of the Esc that led to it
            yield ev.Recovered()
        turn.leave(Phase.SUMMARY)
        yield ev.CompactionStarted()
    elif event == "PostCompact" or resumes_compacted:
        if payload.get("trigger") == "manual" and turn.facts.working:
            yield from turn.end(ev.TurnEnded())
        yield ev.CompactionEnded()
    elif event == "SessionEnd" and payload.get("reason") not in ("clear", "resume"):
        reason = text(payload, "reason")  # `other` is a signal
        yield ev.Exited(reason != "other" if reason else None)
    elif event in _SESSION_HOOKS:
        yield from turn.end(ev.Reset())
    elif payload.get("notification_type") == "idle_prompt" and turn.facts.working:
        stopped = turn.phase == Phase.STOPPING
        yield from turn.finish() if stopped else turn.end(ev.Interrupted())


def _prompt(turn: Turn, payload: Json) -> Events:
    prompt, prompt_id = text(payload, "prompt"), text(payload, "prompt_id")
    turn.confirm_prompt(_PASTE_TAG.sub("", prompt))
    # A finished background task is also a prompt, and can come while a dialog is open.
    is_typed = not prompt.startswith("<task-notification>")
    # A queued prompt carries the id of the turn or compaction that it waits behind.
    is_behind = bool(prompt_id) and prompt_id == turn.prompt_id and turn.is_active()
    digest = digest_of("".join(prompt.split()))
    is_repeat, turn.prompt_digest = digest == turn.prompt_digest, digest
    # A cron that is due now is what sent this prompt.
    yield from turn.schedule([c for c in turn.crons if not 0 < c["due"] < turn.now + 5])
    turn.leave(Phase.STOPPING)
    if is_behind:
        turn.has_queued_prompt |= is_typed and not is_repeat
        yield ev.Working()
        return
    turn.prompt_at, turn.last_words = turn.now, ""
    yield ev.TurnStarted() if is_typed else ev.Working()
    if prompt_id:
        yield from turn.go_on()


def _background_work(turn: Turn, tool: str, payload: Json) -> Events:
    """Notes crons and teammates. Stop lists them too, but an interrupted turn has no Stop."""
    if tool == "CronCreate":
        yield from turn.schedule([*turn.crons, Cron(due=0, is_wakeup=False)])
    elif tool == "CronDelete":
        wakeups_last = sorted(turn.crons, key=lambda cron: cron["is_wakeup"])
        yield from turn.schedule(wakeups_last[1:])
    elif text(payload, "tool_response", "status") == "teammate_spawned":
        turn.has_team = True
        yield ev.TaskStarted(TEAMMATE + text(payload, "tool_response", "name"))
    elif tool == "SendMessage" and turn.has_team:
        name = text(payload, "tool_response", "routing", "target").removeprefix("@")
        if name and text(payload, "tool_input", "message"):  # not a request to shut down
            yield ev.TaskStarted(TEAMMATE + name)


def _stop(turn: Turn, payload: Json) -> Events:
    turn.last_words = brief(text(payload, "last_assistant_message"))
    _count_silent_turn(turn)
    running = [t for t in objects(payload, "background_tasks") if not _is_over(t)]
    tasks = [f"{text(task, 'type')}:{text(task, 'id')}" for task in running]
    # Stop lists an idle teammate as running, and by no name, so we keep our own list.
    turn.has_team = any(task.startswith(TEAMMATE) for task in tasks)
    teammates = [t for t in turn.facts.tasks if t.startswith(TEAMMATE) and turn.has_team]
    yield ev.Background((*(t for t in tasks if not t.startswith(TEAMMATE)), *teammates))
    yield from turn.schedule([_cron(cron) for cron in objects(payload, "session_crons")])
    yield ev.DialogClosed(owner=ev.MAIN)
    if turn.status == "busy" and not turn.has_subagents():
        turn.phase, turn.stop_at = Phase.STOPPING, turn.now
        yield ev.Working()
        yield from turn.on_timer("stop")
    elif turn.has_queued_prompt and not turn.hears_interrupts():
        turn.has_queued_prompt = False  # its turn starts now, unless it had joined this one
        turn.phase = Phase.STOPPING
    else:
        yield from turn.finish()


def _count_silent_turn(turn: Turn) -> None:
    is_repeat = not turn.facts.working or turn.phase == Phase.STOPPING
    if not is_repeat:
        turn.turns_without_log += 1
        if turn.status in ("busy", "waiting"):
            turn.turns_without_status = 0
        elif turn.agent.role is not Role.TEAMMATE:  # which has no file
            turn.turns_without_status += 1


def _cron(cron: Json) -> Cron:
    due = cron.get("next_fire_at")
    once = isinstance(due, (int, float)) and 0 < due < 1e14 and not cron.get("recurring")
    return Cron(due=cron["next_fire_at"] / 1000 if once else 0, is_wakeup=bool(cron.get("loop")))


def _is_over(task: Json) -> bool:
    return task.get("status") in ("completed", "failed", "killed", "stopped")
