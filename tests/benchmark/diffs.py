"""How long a diff takes in a repository of 50,000 files, and how that grows."""

import statistics
import subprocess
import time

from benchmark import web
from support.checkout import GIT, wait_for_snapshot
from support.waiting import wait_for

FILES, CHANGED, LINES = 50_000, 200, 100


def measure(sandbox):
    top = sandbox.home / "project"
    files = [top / f"part{n // 1000}/folder{n // 25}/file{n}.py" for n in range(FILES)]
    for number, file in enumerate(files):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(_text(number % 500, LINES))
    for command in (("init", "-q"), ("add", "-A"), ("commit", "-qm", "Start")):
        subprocess.run([*GIT, *command], cwd=top, env=sandbox.env, check=True)
    agent = sandbox.tmux().agent("api")

    def turn(changed, lines, mark):
        """Every tenth line changes. Returns the ms until the first snapshot, the row and `diff`."""
        began = time.time()
        agent.hook("UserPromptSubmit", cwd=str(top), prompt="go")
        wait_for_snapshot(sandbox, began)
        snapshot = time.time() - began
        for number, file in enumerate(files[:: FILES // changed]):
            file.write_text(_text(number, lines, mark))
        began = time.time()
        agent.hook("Stop", cwd=str(top))
        wait_for(lambda: (sandbox.board()[0]["changes"] or {}).get("files") == changed, timeout=120)
        row = time.time() - began
        return 1000 * snapshot, 1000 * row, 1000 * statistics.median(diff() for _ in range(3))

    def diff():
        began = time.monotonic()
        assert agent.server.cli("diff", "--pane", agent.pane).stdout.startswith("diff --git")
        return time.monotonic() - began

    turn(CHANGED, LINES, "first")
    snapshot, row, small = turn(CHANGED, LINES, "second")
    on_the_page = web.time_diff(agent.server)
    *_, more_files = turn(10 * CHANGED, LINES, "third")
    more_on_the_page = web.time_diff(agent.server)
    turn(CHANGED, 10 * LINES, "fourth")
    *_, more_lines = turn(CHANGED, 10 * LINES, "fifth")
    return {
        "turn_to_snapshot_ms": snapshot,
        "stop_to_count_ms": row,
        "diff_ms": small,
        "diff_of_ten_times_the_files": more_files / small,
        "diff_of_ten_times_the_lines": more_lines / small,
        "web_diff_ms": on_the_page,
        "web_diff_of_ten_times_the_files": more_on_the_page / on_the_page,
    }


def _text(number, lines, mark=""):
    return "".join(f"value_{n} = {number} + {n}  # {mark * (n % 10 == 0)}\n" for n in range(lines))
