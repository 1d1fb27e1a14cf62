"""Serves another machine's dashboard or web view, over the ssh of `remote.py`."""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Callable, Mapping

from claude_status import client, protocol
from claude_status.answering import acting, queueing
from claude_status.answering.remote import GREETING
from claude_status.answering.shown import Action
from claude_status.core import typed_json
from claude_status.core.errors import UserError
from claude_status.system.stored import Json


def serve(more_calls: Mapping[str, Callable[[Json], object]]) -> None:
    """Runs until the caller hangs up. Answers carry our time, for the expiry of actions."""
    print(f"\n{GREETING}", flush=True)
    for line in sys.stdin:
        try:
            request = json.loads(line)
            answer = typed_json.dump(more_calls.get(request["call"], _answer)(request))
        except (UserError, OSError, ValueError) as error:
            answer = {"error": str(error)}
        print(json.dumps({**answer, "now": time.time()}), flush=True)


def _answer(request: Json) -> Json:
    call, id = request["call"], request["id"]
    if call == "look":
        return dict(typed_json.dump(acting.look(id)))
    if call == "act":
        action = typed_json.load(Action, request["action"])
        outcome = acting.act(id, request["fingerprint"], action, request["expires"])
        return dict(typed_json.dump(outcome))
    if call in queueing.CALLS:
        return dict(queueing.CALLS[call](request))
    if call == "rename":
        client.ask(protocol.Rename(id=id, text=request["text"]))
    elif call == "dismiss":
        client.ask(protocol.Dismiss(id=id))
    else:
        raise UserError("update claude-status on both machines")
    return {}
