r"""Session and window names. tmux escapes a name when it is set, each version in its own way.

So `$work` is shown as `\$work` by 3.3, and a session made with that name would be `\\\$work`.
"""

from __future__ import annotations

import re

_LETTERS = dict(zip("abtnvfr", "\a\b\t\n\v\f\r"))


def unescaped(name: str) -> str:
    def character(found: re.Match[str]) -> str:
        code = found[1]
        return chr(int(code, 8)) if len(code) == 3 else _LETTERS.get(code, code)

    return re.sub(r"\\([\\$abtnvfr]|[01][0-7][0-7])", character, name)


def find(name: str, present: set[str]) -> str:
    """The present name of a session, which another tmux or tmux-resurrect may have re-escaped."""
    alike = [other for other in present if other.replace("\\", "") == name.replace("\\", "")]
    return alike[0] if len(alike) == 1 else name
