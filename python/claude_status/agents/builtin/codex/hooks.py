"""Codex's hooks. See reader.py."""

from __future__ import annotations

from claude_status.agents import asking
from claude_status.agents.builtin.codex import calls
from claude_status.agents.builtin.codex.turn import ASKED, QUESTION_TOOL, SUBAGENT, Turn, dialog_key
from claude_status.agents.payloads import brief, describe_tool, text
from claude_status.agents.reader import Events, Json
from claude_status.agents.spec import Role
from claude_status.agents.titles import SKEW
from claude_status.core import events as ev
from claude_status.core.asks import Ask, Part, Style
from claude_status.core.machine import MAX_ITEMS


def read(turn: Turn, event: str, payload: Json) -> Events:
    owner, session = text(payload, "agent_id"), text(payload, "session_id")
    tool = text(payload, "tool_name")
    if event == "SessionEnd":
        # The server closes a conversation a minute after its viewer, or as another resumes it.
        if turn.agent.role is Role.HOSTED and turn.agent.pane:
            return
        if session in ("", turn.session_id) or not turn.session_id:  # else /clear has left it
            yield ev.Exited()
        return
    if not owner:
        turn.shown_session = ""  # this process runs its own conversation
        turn.follow_session(payload)
        # The log that tells of a change is known only from the first prompt on.
        if payload.get("permission_mode") == "default" and not turn.modes:
            turn.report_modes("asks")
    if event == "PermissionRequest" or (event, tool) == ("PreToolUse", QUESTION_TOOL):
        yield from _request(turn, tool, payload, owner)
    elif not owner:
        yield from _main(turn, event, payload)
    elif event in ("SubagentStop", "Interrupt"):
        yield from turn.subagent_ended(owner)
    elif event == "UserPromptSubmit":
        turn.subagent_logs[owner] = text(payload, "transcript_path")
        turn.subagent_turns[owner] = text(payload, "turn_id")
        yield ev.TaskStarted(SUBAGENT + owner)
        if len(turn.subagent_logs) > MAX_ITEMS:
            yield from turn.subagent_ended(next(iter(turn.subagent_logs)))


def _request(turn: Turn, tool: str, payload: Json, owner: str) -> Events:
    """The automatic reviewer or a user's hook may decide a request, so the title confirms."""
    if turn.tool_returned:
        yield from turn.forget_requests(owner)
    if not owner:
        yield ev.Working()
    arguments = payload.get("tool_input")
    command, detail = text(arguments, "command"), describe_tool(tool, arguments)
    if tool == "apply_patch":
        detail = calls.describe_patch(command)
    key = dialog_key(tool, command)
    # Not under the dialog's key: the title can close that dialog before it has been shown.
    ask = _ask_of(tool, arguments, detail)._replace(is_every_one_noted=True)
    turn.note_ask(ASKED + key, owner, ask)
    turn.requests = [*turn.requests, [key, brief(detail), owner]][-MAX_ITEMS:]
    turn.tool_returned, turn.opened_at = False, turn.now
    has_title = turn.title_works or turn.agent.role is Role.HOSTED
    if tool != QUESTION_TOOL and has_title and turn.now < turn.started_at + SKEW * 2:
        turn.after(SKEW, "request")  # we may have yet to see the title of this turn
    else:
        yield from turn.open_unconfirmed(tool == QUESTION_TOOL)


def _main(turn: Turn, event: str, payload: Json) -> Events:
    if event == "SessionStart" and payload.get("source") != "compact":
        yield ev.Reset()
        yield ev.Background(tuple(t for t in turn.facts.tasks if t.startswith(SUBAGENT)))
        # This hook comes with the first turn, whose start is logged before we know the log.
        turn.goal = True  # unless a prompt follows
        yield from turn.start(ev.Working())
    elif event == "UserPromptSubmit":
        turn.goal = False
        turn.confirm_prompt(text(payload, "prompt"))
        yield from turn.start(ev.TurnStarted())
    elif event == "Stop":
        turn.stopped, turn.last_words = True, brief(text(payload, "last_assistant_message"))
        if turn.agent.has_log and turn.facts.working:
            turn.after(SKEW * 2, "stop")
        elif turn.facts.working or turn.now > turn.ended_at + SKEW:
            yield from turn.ending()
    elif event == "Interrupt":
        yield from turn.end(ev.Interrupted())
    elif event == "PreCompact":
        if payload.get("trigger") == "auto":
            yield ev.Working()  # PreCompact can come ahead of its turn's prompt
        yield from turn.begin(ev.CompactionStarted())
    elif event == "PostCompact":
        if payload.get("trigger") == "manual":
            yield from turn.end(ev.TurnEnded())
        yield ev.CompactionEnded()


def _ask_of(tool: str, arguments: object, detail: str) -> Ask:
    command = text(arguments, "command")
    if not isinstance(arguments, dict):
        return Ask()  # the payload was too large
    if tool == QUESTION_TOOL:
        return Ask(questions=asking.questions(arguments))
    if tool == "apply_patch":
        file = next(iter(calls.PATCHED.findall(command)), "")
        lines = command.removeprefix("*** Begin Patch\n").rstrip().removesuffix("\n*** End Patch")
        return Ask(detail, [Part(Style.DIFF, lines)], file=file)
    if tool == "Bash":
        return Ask("Run a command", asking.command(command, text(arguments, "description")))
    return Ask(f"Use {tool}", asking.members(arguments))
