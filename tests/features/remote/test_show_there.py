"""`show` for an agent on another machine, over a real ssh."""

from support.transcripts import Transcript
from support.waiting import wait_for


def test_the_host_reads_its_own_log_a_page_at_a_time(sandbox, far):
    agent = far.agent("api").reach("done")
    log = Transcript(far.sandbox.home / f".claude/projects/p/{agent.session_id}.jsonl")
    for name in "abcd":
        log.prompt(f"Do {name}").says("é" * 190_000)
    log.says("\x1b[2JDone").close()
    [row] = wait_for(sandbox.board)
    shown = sandbox.cli("show", "--pane", row["id"], "--turns", "4").stdout
    assert [line for line in shown.splitlines() if line[:1] == ">"] == [f"> Do {n}" for n in "abcd"]
    assert (row["host"], shown.count("é"), shown[-12:]) == ("box", 760_000, "\\x1b[2JDone\n")
