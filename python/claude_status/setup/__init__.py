"""Carries out the edits that agents' specs describe, and takes them back.

Libraries are imported where they are used, so that `doctor` and `uninstall` can do without them.
"""

import os
import sys


class Refusal(Exception):
    """Why a file has to stay as it is. The message follows the file's name."""


def coloured(text: str, code: int) -> str:
    is_wanted = code and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    return f"\033[{code}m{text}\033[0m" if is_wanted else text
