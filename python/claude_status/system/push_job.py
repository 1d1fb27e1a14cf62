"""One push to one service, as the tracker and `doctor` hand it to `features/push/sender.py`.

A URL is a secret, so it travels on stdin, and messages and logs show only its `label`.
"""

from __future__ import annotations

import json
import re
from typing import NamedTuple

from claude_status.system import paths

ARGV = (*paths.PYTHON, paths.MAIN, "--push")
SEND_SECONDS = 30.0
CHECK_SECONDS = 600.0  # the first check downloads the libraries


class Job(NamedTuple):
    url: str
    title: str = ""  # with no title, the libraries and the URL are only checked
    body: str = ""
    link: str = ""

    def encode(self) -> bytes:
        return json.dumps(self._asdict()).encode()


def urls(option: str) -> list[str]:
    """Split as Apprise does: a comma or a space counts only before the next scheme.

    A comment may be inside the value's quotes, and a URL in a comment must get no push.
    """
    option = re.sub(r"(?m)(^|\s)(#\s|#\w+://|//).*", "", option)
    return list(dict.fromkeys(filter(None, re.split(r"[\s,;]+(?=\w+://)", option.strip()))))


def label(index: int, count: int) -> str:
    return f"URL {index + 1} of @claude_push_url" if count > 1 else "@claude_push_url"


def problem(status: int | None, output: str) -> str:
    """What went wrong, from the sender's status and output. Empty on success."""
    if status is None:
        return "it did not finish in time"
    return (output.strip() or f"the sender exited with {status}") if status else ""
