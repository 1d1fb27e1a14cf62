"""Queues, lists and withdraws the prompts for an agent on this machine. Nothing is typed here."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from claude_status import client, protocol
from claude_status.answering import acting, prompts
from claude_status.answering.pane import Pane, sight_of
from claude_status.core import typed_json
from claude_status.core.errors import UserError
from claude_status.core.follow_ups import FollowUp, Stage
from claude_status.screen.sight import Sight

TOO_LATE = "it is being sent already"


def queue(sight: Sight, text: str) -> protocol.FollowUps:
    """Refuses now whatever would be refused when the turn ends. The answer has the new prompt."""
    text = acting.clean(text).rstrip()
    prompts.check(sight.controls, text)
    if obstacle := sight.obstacle or sight.hint:
        raise UserError(obstacle)
    # A caller that could not type there itself, as from a sandbox, gets no worker to type for it.
    Pane(sight, 0).tmux.run(["display-message", "-p", "#{pid}"])
    request = protocol.QueuePrompt(id=sight.row.id, text=text, is_command=prompts.is_command(text))
    return client.ask(request)


def loaded(answer: protocol.FollowUps) -> list[FollowUp]:
    return [typed_json.load(FollowUp, each) for each in answer["follow_ups"]]


def taken_back(asked_for: Sequence[FollowUp], id: str) -> list[FollowUp]:
    """What a withdrawal has taken back. It is an error if that is not the one that `id` names."""
    taken = [each for each in asked_for if each.stage is not Stage.SENDING]
    if id and not taken:
        raise UserError(TOO_LATE if asked_for else "it has been sent or withdrawn already")
    return taken


# For the views, here or on another machine. Each gets the row's `id`, and the call's own members.
CALLS: dict[str, Callable[[protocol.Json], protocol.FollowUps]] = {
    "queue": lambda call: queue(sight_of(call["id"]), call["text"]),
    "follow_ups": lambda call: client.ask(protocol.ListFollowUps(id=call["id"])),
    "withdraw": lambda call: client.ask(
        protocol.Withdraw(id=call["id"], follow_up=call["follow_up"])
    ),
}
