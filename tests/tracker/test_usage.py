"""A row's context and reset, on the played machine. The entries have the real logs' shapes."""

import json

import pytest

from claude_status.core.events import Seen
from support.played_agent import PlayedAgent

WINDOW = {"model": "big[1m]", "context_window": {"context_window_size": 1000}}


class Logging(PlayedAgent):
    def hook(self, event, **fields):
        return super().hook(event, transcript_path=self.path, **fields)

    @property
    def path(self):
        if self.kind == "copilot":
            return f"{self.rig.home}/.copilot/session-state/{self.session_id}/events.jsonl"
        return f"{self.rig.home}/{self.session_id}.jsonl"

    def logs(self, *entries):
        lines = [json.dumps(entry, separators=(",", ":")) + "\n" for entry in entries]
        self.rig.write(self.path, "".join(lines), "a")
        self.rig.wait(0.5)
        return self

    @property
    def context(self):
        return self.row.context and (self.row.context["used"], self.row.context["size"])


def start(machine, kind):
    return Logging.in_pane(machine, kind=kind, env={"HOME": str(machine.home)})


def answer(tokens, model="big", **more):
    usage = {"input_tokens": 1, "cache_creation_input_tokens": 2, "output_tokens": 50}
    message = {"stop_reason": "end_turn", "usage": {**usage, "cache_read_input_tokens": tokens - 3}}
    return {"type": "assistant", "requestedModel": model, "message": message, **more}


def codex(type, **payload):
    return {"type": "event_msg", "payload": {"type": type, **payload}}


@pytest.fixture
def claude(machine):
    return start(machine, "claude").prompt().logs(answer(940)).finish(**WINDOW)


def test_claudes_window_is_unknown_until_a_hook_or_the_status_line_tells_it(machine):
    claude = start(machine, "claude").prompt()
    assert claude.context is None
    assert claude.logs(answer(940)).context == (940, None)
    assert claude.finish(**WINDOW).context == (940, 1000)
    machine.restart_tracker()
    assert claude.prompt().logs(answer(950)).context == (950, 1000)


def test_a_subagents_use_and_an_errors_are_not_claudes(claude):
    error = {"type": "assistant", "isApiErrorMessage": True, "message": {"usage": {}}}
    claude.logs(answer(10, "small", isSidechain=True), error)
    claude.hook("SubagentStop", agent_id="a", context_window={"context_window_size": 5})
    assert claude.context == (940, 1000)


@pytest.mark.parametrize(
    "entry",
    [
        answer(940, "small"),
        {"type": "user", "message": {"content": "<local-command-stdout>Set model to `Small`"}},
    ],
)
def test_another_model_has_another_window(claude, entry):
    assert claude.logs(entry).context == (940, None)


def test_a_compaction_and_a_new_conversation_leave_no_old_count(claude):
    assert claude.logs({"type": "system", "subtype": "compact_boundary"}).context is None
    assert claude.logs(answer(30)).context == (30, 1000)
    assert claude.hook("SessionStart", source="clear").context is None


def test_a_resumed_conversation_is_measured_by_the_end_of_its_log(machine):
    claude = start(machine, "claude").logs(answer(10), {"padding": "x" * 300_000}, answer(700))
    claude.hook("SessionStart", source="resume").logs()
    assert (claude.context, claude.state) == ((700, None), "idle")


def test_the_hook_of_a_resume_keeps_what_was_measured_before_it(claude):
    assert claude.hook("SessionStart", source="resume").context == (940, 1000)


def test_claudes_reset_lasts_until_it_works_again(claude, machine):
    resets_at = int(machine.loop.now) + 4000
    limits = {"status": "rejected", "resetsAt": resets_at}
    notice = "Usage limit reached · set to continue automatically at 4pm"
    claude.prompt().hook("StopFailure", last_assistant_message="Limit. Try again in 1 hour.")
    claude.logs(
        {"type": "assistant", "isApiErrorMessage": True, "quotaLimits": limits},
        {"type": "system", "subtype": "informational", "content": notice},
    )
    machine.restart_tracker()
    assert (claude.state, claude.row.resets_at, claude.row.detail) == ("error", resets_at, notice)
    assert claude.prompt().row.resets_at is None
    assert claude.hook("StopFailure", error="server_error").row.resets_at is None


def test_any_agents_failure_can_say_when_its_limit_resets(machine):
    grok = start(machine, "grok").prompt()
    grok.hook("StopFailure", error="Quota spent. Try again in 2 hours.")
    assert grok.row.resets_at == pytest.approx(machine.loop.now + 7200, abs=1)


@pytest.mark.parametrize(("cause", "wait"), [("usage_limit_exceeded", 9000), ("other", None)])
def test_codex_is_stopped_until_its_last_spent_limit_resets(machine, cause, wait):
    now = int(machine.loop.now)
    limits = {
        "primary": {"used_percent": 100.0, "resets_at": now + 600},
        "secondary": {"used_percent": 100.0, "resets_at": now + 9000},
    }
    info = {"last_token_usage": {"total_tokens": 400}, "model_context_window": 950}
    agent = start(machine, "codex").prompt().logs(codex("token_count", info=info))
    agent.logs(codex("token_count", info=None, rate_limits=limits))
    assert (agent.context, agent.row.resets_at) == ((400, 950), None)
    agent.logs(codex("task_complete", error={"message": "No", "codex_error_info": cause}))
    assert agent.row.resets_at == (wait and now + wait)


def test_gemini_tells_no_window_and_no_count_after_a_compression(machine):
    gemini = start(machine, "gemini").hook("BeforeAgent")
    gemini.logs({"type": "gemini", "content": "Hi", "tokens": {"input": 40, "total": 50}})
    assert gemini.context == (50, None)
    made_up = [{"text": "Got it. Thanks for the additional context!"}]
    assert gemini.logs({"type": "gemini", "content": made_up}).context is None


@pytest.fixture
def copilot(machine):
    copilot = start(machine, "copilot")
    return copilot.hook("userPromptSubmitted", sessionId=copilot.session_id)


def test_copilot_counts_its_own_requests(copilot):
    def record(tokens, **more):
        usage = {"inputTokens": tokens, "maxPromptTokens": 900}
        return {"type": "session.usage_record", "data": {"usage": usage}, **more}

    assert copilot.logs(record(800), record(5, agentId="a")).context == (800, 900)
    done = {"success": True, "postCompactionTokens": 70}
    assert copilot.logs({"type": "session.compaction_complete", "data": done}).context == (70, 900)
    change = {"newModel": "b", "previousModel": "a"}
    assert copilot.logs({"type": "session.model_change", "data": change}).context == (70, None)


def test_a_question_that_is_logged_after_a_glance_reaches_the_row(copilot, machine):
    copilot.hook("agentStop", sessionId=copilot.session_id)
    machine.tracker.apply(copilot.row.id, "visit", Seen())
    copilot.logs({"type": "assistant.message", "data": {"content": "Done. Shall I push?"}})
    assert (copilot.state, copilot.row.words) == ("idle", "Shall I push?")


def test_opencode_counts_the_conversation_that_is_its_turn(machine):
    agent = start(machine, "opencode")

    def status(session, used, **more):
        context = {"used": used, "size": 900}
        return agent.hook("session.status", root="a", session=session, context=context, **more)

    status("a", 800, status="busy")
    assert status("child", 5, status="busy").context == (800, 900)
    next_try = int(machine.loop.now) + 7200
    status("a", 800, status="retry", message="Overloaded", next=next_try * 1000)
    assert agent.row.resets_at is None
    status("a", 800, status="retry", message="Free usage exceeded", next=next_try * 1000)
    assert agent.row.resets_at == next_try
    agent.hook("message.part.updated", root="a", session="a")
    status("a", 0, status="idle")
    assert (agent.context, agent.row.resets_at) == (None, None)
