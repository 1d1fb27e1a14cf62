"""What an agent shows, and the only way to answer an agent. The views only draw.

    shown = look(row)
    outcome = act(row, shown.fingerprint, Action(Verb.CHOOSE, choice=0), expires)

Nothing is kept between the two calls, so they can come from a web page. Both block, are safe in
threads and need no library. For another machine's row they run on that machine.

A busy agent's prompt can be left with `queue`. Those calls raise a UserError when they are refused.
"""

from __future__ import annotations

from claude_status.answering.shown import Action, Outcome, Shown
from claude_status.core.board import Row
from claude_status.core.follow_ups import FollowUp

# The imports are inside the functions, so that they do not delay a view's first frame.


def look(row: Row, timeout: float = 20.0) -> Shown:
    """A UserError says why there is nothing to show. `timeout` is for connecting to a host."""
    if row.host:
        from claude_status.answering import remote

        return remote.look(row, timeout)
    from claude_status.answering import acting

    return acting.look(row.id)


def act(row: Row, fingerprint: str, action: Action, expires: float) -> Outcome:
    """No key is typed after `expires`, by this machine's clock. Errors become the outcome."""
    if row.host:
        from claude_status.answering import remote

        return remote.act(row, fingerprint, action, expires)
    from claude_status.answering import acting

    return acting.act(row.id, fingerprint, action, expires)


def queue(row: Row, text: str) -> None:
    """Leaves a prompt, which the agent gets once, after a turn that has ended well."""
    _about_queue(row, "queue", text=text)


def follow_ups(row: Row) -> list[FollowUp]:
    """The prompts that wait, and those that could not be delivered, oldest first."""
    return _about_queue(row, "follow_ups")


def withdraw(row: Row, id: str = "") -> list[FollowUp]:
    """Takes back one prompt, or else all but one that is being sent. Returns what it took."""
    from claude_status.answering import queueing

    return queueing.taken_back(_about_queue(row, "withdraw", follow_up=id), id)


def _about_queue(row: Row, call: str, **members: str) -> list[FollowUp]:
    from claude_status.answering import queueing

    if row.host:
        from claude_status.answering import remote

        return remote.about_queue(row, call, members)
    return queueing.loaded(queueing.CALLS[call]({"id": row.id, **members}))
