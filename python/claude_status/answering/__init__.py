"""What an agent shows, and the one way to answer it. The views only draw.

    shown = look(row)
    outcome = act(row, shown.fingerprint, Action(Verb.CHOOSE, choice=0), expires)

Nothing is kept between the two calls, so they can come from a web page. Both block, are safe in
threads and need no library. For another machine's row they run there, next to the agent.
"""

from __future__ import annotations

from claude_status.answering.shown import Action, Outcome, Shown
from claude_status.core.board import Row

# Each function imports for itself, so that a view's first frame waits for neither way.


def look(row: Row, timeout: float = 20.0) -> Shown:
    """A UserError says why there is nothing to show. `timeout` is for connecting to a host."""
    if row.host:
        from claude_status.answering import remote

        return remote.look(row, timeout)
    from claude_status.answering import acting

    return acting.look(row.id)


def act(row: Row, fingerprint: str, action: Action, expires: float) -> Outcome:
    """No key is typed after `expires`, a time by this machine's clock. It never raises."""
    if row.host:
        from claude_status.answering import remote

        return remote.act(row, fingerprint, action, expires)
    from claude_status.answering import acting

    return acting.act(row.id, fingerprint, action, expires)
