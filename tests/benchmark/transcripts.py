"""How soon `show` prints the last turns of a large transcript, as a whole command."""

import statistics
import time

from claude_status.core.work import Conversation
from claude_status.work import logs
from support.transcripts import Transcript

ROUNDS = 5
MB = 1_000_000
TARGETS = {
    "show_200_mb_ms": 500,
    "show_turn_of_200_mb_ms": 500,
    "show_line_of_50_mb_ms": 500,
    "show_ten_times_the_lines_times": 10,
}
_OUTPUT = 'src/app.py:12:\tprint("a line of output")\n' * 100


def measure(sandbox):
    server = sandbox.tmux()
    agent = server.agent("api")
    path = sandbox.home / "transcript.jsonl"

    def timed(write, *arguments):
        log = Transcript(path)
        write(log.turn("the first"), *arguments)
        log.says("That is all.").close()
        agent.hook("SessionStart", source="resume", transcript_path=str(path))
        server.settle()
        times = []
        for _ in range(ROUNDS):
            start = time.perf_counter()
            shown = sandbox.run(*command, env=server.env).stdout
            times.append((time.perf_counter() - start) * 1000)
            assert shown.count("\n> Do ") == 3 and shown.endswith("That is all.\n"), shown[-500:]
        return statistics.median(times)

    command = [sandbox.root / "scripts/claude-status", "show", "--pane", agent.pane]
    try:
        figures = {"show_200_mb_ms": timed(_many_turns, 200 * MB)}
        start = time.perf_counter()
        assert logs.edits(Conversation("claude", "", "/", str(path), {}), 0)
        figures["edits_of_200_mb_ms"] = (time.perf_counter() - start) * 1000
        figures["show_turn_of_200_mb_ms"] = large = timed(_one_turn, 200 * MB, _OUTPUT)
        figures["show_ten_times_the_lines_times"] = large / timed(_one_turn, 20 * MB, _OUTPUT)
        figures["show_line_of_50_mb_ms"] = timed(_one_turn, 50 * MB, _OUTPUT * 11_000)
    finally:
        path.unlink(missing_ok=True)
    return figures


def _many_turns(log, size):
    while log.path.stat().st_size < size:
        log.turn(log.seconds).edit("/project/app.py", "old", "new", before=f"old\n{_OUTPUT}")
        for _ in range(20):
            log.call(_OUTPUT)


def _one_turn(log, size, output):
    log.turn("the second").prompt("Do a lot")
    while log.path.stat().st_size < size:
        log.call(output)
