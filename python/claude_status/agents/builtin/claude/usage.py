"""How full Claude Code's context is, and when its usage limit resets.

The transcript has the tokens of each request. Only some hooks and the status line have the size of
the window, which holds until the model changes.
"""

from __future__ import annotations

from claude_status.agents.builtin.claude.turn import Turn
from claude_status.agents.payloads import count, dig, objects, text
from claude_status.agents.reader import Events, Json
from claude_status.core import events as ev
from claude_status.core.reasons import Reason

_INPUTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_NEW_MODEL = "<local-command-stdout>Set model to"
_ABOUT_GOING_ON = ("Usage limit reached", "Automatic continue")


def read_hook(turn: Turn, payload: Json) -> None:
    """For the main agent's hooks alone."""
    if size := count(payload, "context_window", "context_window_size"):
        note_window(turn, size, text(payload, "model"))
    turn.tokens = count(payload, "context_tokens") or turn.tokens  # of a resumed conversation


def note_window(turn: Turn, size: int, model: str) -> None:
    turn.window, turn.window_model, turn.measured_at = size, _plain(model), turn.now


def measure(turn: Turn, entry: Json) -> None:
    if entry.get("isSidechain"):
        return
    if entry.get("type") == "assistant":
        usage = dig(entry, "message", "usage")
        # With a tool that runs on the server, the usage is the sum of several requests.
        requests = [each for each in objects(usage, "iterations") if each.get("type") == "message"]
        last = requests[-1] if requests else usage
        turn.tokens = sum(count(last, name) for name in _INPUTS) or turn.tokens  # an error has 0
        if _plain(text(entry, "requestedModel")) not in ("", turn.window_model):
            turn.model_changed(entry)
    elif entry.get("subtype") == "compact_boundary":
        turn.tokens = 0
    elif (text(entry, "message", "content") or text(entry, "content")).startswith(_NEW_MODEL):
        turn.model_changed(entry)


def read_limit(turn: Turn, entry: Json) -> Events:
    notice = text(entry, "content") if entry.get("subtype") == "informational" else ""
    if text(entry, "quotaLimits", "status") == "rejected" and entry.get("isApiErrorMessage"):
        if resets_at := count(entry, "quotaLimits", "resetsAt"):
            yield ev.Limited(resets_at)
    elif notice.startswith(_ABOUT_GOING_ON) and turn.facts.outcome.reason is Reason.FAILED:
        yield ev.TurnFailed(notice)  # it says whether Claude will go on by itself


def _plain(model: str) -> str:
    return model.partition("[")[0][:100]  # without a size, such as `[1m]`
