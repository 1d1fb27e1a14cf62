"""Names the file of a tmux socket's conversations. The recorder writes it; `restore` locks it."""

from __future__ import annotations

import os
import re
import zlib

from claude_status.system import paths


def record_path(socket: str) -> str:
    label = re.sub(r"[^\w-]", "_", os.path.basename(socket), flags=re.ASCII)[:40]
    return paths.state("resume", f"{label}-{zlib.crc32(os.fsencode(socket)):08x}.json")
