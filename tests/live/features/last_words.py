"""What a finished row says of a long last message."""

from live import scenario
from live.mock import FILLER, Reply
from live.scenarios.all_agents import rows_of


@scenario("claude", "codex", "gemini", "opencode", "kilo", "copilot", "pi", "omp", "qwen", "kimi")
def a_failure_and_a_question_outlast_a_glance(s):
    def shown():
        return [(row["state"], row["detail"]) for row in rows_of(s)]

    failure, question = "1 of 2 tests still fails.", "Shall I go on?"
    parts = ("Great progress!", FILLER[:1400], failure, FILLER[1400:2800], f"I can. {question}")
    s.mock.script["mixed"] = [Reply("\n\n".join(parts))]
    s.start()
    s.send("mixed")
    s.wait(lambda: shown() == [("done", f"{failure} {question}")], "detail", timeout=20)
    s.cli("set", "idle", "--pane", s.pane)  # which counts as a glance
    assert shown() == [("idle", f"{failure} {question}")], shown()
