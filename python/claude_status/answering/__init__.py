"""What an agent shows, and the only way to answer an agent. The views only draw.

    shown = look(row)
    outcome = act(row, shown.fingerprint, Action(Verb.CHOOSE, choice=0), expires)

Nothing is kept between the two calls, so they can come from a web page. Both block, are safe in
threads and need no library. For another machine's row they run on that machine.
"""

from __future__ import annotations

from claude_status.answering.shown import Action, Outcome, Shown
from claude_status.core.board import Row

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
