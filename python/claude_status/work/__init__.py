"""What an agent changed and said, read on demand from git and from the agent's log.

Both calls block, are safe in threads and need no library. A UserError says why there is nothing to
show. For another machine's row they run on that machine.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from claude_status.core.board import Row
    from claude_status.core.work import Changes, Turns

# The imports are inside the functions, so that they delay neither a view nor a snapshot.


def changes(row: Row, whole: bool = False) -> Changes:
    """The agent's own changes in its latest turn, or in its whole conversation."""
    from claude_status.work import asking

    return asking.changes(row, whole)


def turns(row: Row, count: int, before: str = "") -> Turns:
    """The last `count` turns, or those before an earlier answer's `earlier`."""
    from claude_status.work import asking

    return asking.turns(row, count, before)
