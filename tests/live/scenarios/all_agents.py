"""Scenarios whose steps are the same in every agent that has the feature."""

import json

from claude_status.agents import built_in
from live import scenario
from live.driver import BADGE_DEADLINE, SHELL_PROMPT
from live.mock import Reply


def rows_of(s):
    return json.loads(s.cli("list", "--json"))["agents"]


def ask_permission(s, word="shell"):
    s.send(word)
    s.expect("question", "permission")


def approve_job(s, state="running"):
    """No hook fires at an approval, and the command lasts: the badge must still move on."""
    s.press("approve")
    s.wait_job()
    s.expect(state)


def approve_subagent_after_turn(s):
    """A subagent asks once its parent's turn has ended."""
    s.start()
    s.send("agent_asks")
    s.release()
    s.see(f"Finished {s.tag}")
    s.expect("question", "permission")
    approve_job(s, "shells")
    s.release("shell")
    s.end_job()


def propose_plan(s):
    s.start(*s.profile.plan_args)
    if s.profile.plan_command:
        s.prompt(s.profile.plan_command)
    s.send("plan")
    s.expect("plan", "plan")


def interrupt(s, state="idle"):
    s.press("interrupt")
    s.expect(state, "interrupted")


@scenario(ci=True)
def plain(s):
    s.start()
    s.turn()
    s.turn()
    # A title alone can get a plain turn right, and hide hooks that never arrive.
    if s.product and s.profile.has_hooks:
        evidence = s.cli("explain", "--pane", s.pane)
        assert " hook " in evidence, evidence


@scenario(needs="shell", ci=True)
def permission_approved(s):
    s.start()
    ask_permission(s)
    approve_job(s)
    s.end_job()
    s.finish()


@scenario(needs="shell", ci=True)
def permission_denied(s):
    s.start()
    ask_permission(s)
    s.press("deny")
    s.see_gone("permission")
    if s.profile.denial_ends_turn:
        s.expect("idle")
    else:
        s.finish()


@scenario(needs="shell")
def quiet_tool(s):
    """A command that prints nothing for longer than it takes a still screen to count as idle."""
    s.start()
    ask_permission(s)
    approve_job(s)
    s.expect("running", hold=12)
    s.end_job()
    s.finish()


@scenario(*(n for n, spec in built_in().items() if "activity" in spec.manual.shows), needs="shell")
def activity(s):
    """The row names a command for as long as it runs, and not for the rest of the turn."""

    def shown():
        return [row["activity"] for row in rows_of(s) if row["pane"] == s.pane]

    s.start()
    ask_permission(s)
    approve_job(s)
    s.wait(lambda: shown() == ["sh job.sh"], "activity", timeout=BADGE_DEADLINE)
    s.end_job()
    s.streaming()
    s.wait(lambda: shown() == [None], "end of the activity", timeout=BADGE_DEADLINE)
    s.finish()


@scenario(needs="question", ci=True)
def question(s):
    s.start()
    s.send("question")
    s.expect("question", "question")
    s.press("answer")
    s.finish()


@scenario(needs="plan")
def plan(s):
    propose_plan(s)
    s.press("accept_plan")
    if "plan_confirmation" in s.profile.screens:
        s.expect("plan", "plan_confirmation")
        s.key("Enter")
    s.streaming()
    s.release()
    if "plan_carried_out" in s.profile.screens:  # only its screen tells of that
        s.expect("done", "plan_carried_out", within=2)
    else:
        s.expect("done", f"Finished {s.tag}")


@scenario("claude", "codex", "copilot")
def plan_rejected(s):
    propose_plan(s)
    s.press("deny")
    s.expect("idle")


@scenario()
def interrupted(s):
    s.start()
    s.send("plain")
    s.streaming()
    interrupt(s)
    s.turn()


@scenario()
def fatal_error(s):
    s.start()
    s.send("fatal")
    s.expect("error", "mock failure", hold=3)
    s.turn()


@scenario(needs="retrying")
def retry(s):
    s.start()
    s.send("flaky")
    s.expect("error", "retrying", within=2)  # some agents tell of it only on their screen
    s.release("outage")
    s.finish()


@scenario(needs="compacting")
def compaction(s):
    s.start()
    s.turn("big")
    s.turn("big")
    s.prompt(s.profile.compact_command)
    s.wait(lambda: s.mock.asked("summary"), "request for a summary")
    s.expect("compacting", "compacting")
    s.release("summary")
    s.expect("done", "compacted")


@scenario(needs="subagent")
def subagent(s):
    """The parent waits for its child, whose permission dialog and end are not the turn's."""
    s.start()
    ask_permission(s, "subagent")
    approve_job(s)
    s.release("shell")
    s.end_job()
    s.finish()


@scenario(needs="background_agent")
def background_agent(s):
    s.start()
    s.turn("background_agent", "shells")
    s.release("child")
    s.expect("done", "Nothing more to add")


@scenario(needs="background")
def background_shell(s):
    s.start()
    ask_permission(s, "background")
    s.press("approve")
    s.wait_job()
    s.finish("shells")
    s.end_job()
    s.expect("done", "background_ended")


@scenario()
def cleared(s):
    s.start()
    s.turn()
    s.prompt(s.profile.clear_command)
    s.see_gone("Finished")
    s.expect("idle")
    s.turn()


@scenario("claude", "codex", "gemini", "grok", "vibe", install=None)
def no_hooks(s):
    """Only claude-status.tmux is loaded: the status file or the title has to tell it all."""
    permission_approved(s)


def lock_titles(s):
    """Before tmux 3.5, which cannot do this, the scenario runs with titles."""
    s.tmux("set", "-gq", "allow-set-title", "off")
    return s.format("#{allow-set-title}") == "0"


@scenario("codex", "gemini", "grok", "omp", "qwen", "vibe")
def titles_locked(s):
    is_locked = lock_titles(s)
    s.start()
    s.send("plain")
    s.expect("running", f"tick {s.tag}", within=2)  # only the screen may tell, here and below
    s.release()
    s.expect("done", f"Finished {s.tag}", within=2)
    s.send("shell")
    s.expect("question", "permission", within=2)
    approve_job(s)
    if s.product:
        assert [row["pane"] for row in rows_of(s)] == [s.pane], s.cli("list")
        assert ("allow-set-title" in s.cli("doctor", check=False)) == is_locked
    s.end_job()
    s.streaming()
    s.press("interrupt")
    s.expect("idle", "interrupted", within=3)
    s.prompt(s.profile.clear_command)
    s.see_gone("tick")
    s.expect("idle", "ready")
    s.send("fatal")
    s.expect("error", "mock failure", within=3)


@scenario("codex", "gemini", "grok", "omp", "qwen", "vibe", install=None)
def titles_locked_and_no_hooks(s):
    lock_titles(s)
    s.start()
    s.send("shell")
    s.expect("question", "permission", within=2)
    approve_job(s)
    s.end_job()
    s.streaming()
    s.release()
    s.expect("done", f"Finished {s.tag}", within=2)


@scenario("claude", "codex")
def asks_above_a_list(s):
    words = "Which store?\n\n1. A file\n2. Memory\n\nLet me know and I will go on."
    s.mock.script["asks"] = [Reply(words)]
    s.start()
    s.send("asks")
    s.expect("done", "Let me know", within=2)
    if s.product:
        assert [(row["reason"], row["detail"]) for row in rows_of(s)] == [("asks", "Which store?")]


@scenario()
def exited(s):
    s.start()
    s.turn()
    s.prompt(s.profile.exit_command)
    s.expect("idle", SHELL_PROMPT)


@scenario(ci=True)
def killed(s):
    s.start()
    s.send("plain")
    s.streaming()
    s.kill_agent()
    s.expect("idle")
