"""Scenarios for Codex's shared server, which gives every hook the first pane's TMUX_PANE."""

from live import scenario
from live.scenarios.all_agents import approve_job, ask_permission


@scenario("codex")
def two_windows(s):
    first = s.pane
    s.start()
    s.turn()
    second = s.new_window()
    s.start()
    ask_permission(s)
    s.pane = first
    s.expect("done")
    s.pane = second
    approve_job(s)
    s.end_job()
    s.finish()
    s.pane = first
    s.send("fatal")
    s.expect("error", "mock failure")
    s.pane = second
    s.expect("done")


@scenario("codex")
def no_daemon(s):
    s.start("--no-daemon")
    s.turn()
    s.kill_agent()
    s.expect("idle")


@scenario("codex")
def child_outlives_turn(s):
    s.start()
    s.send("agent_asks")
    s.release()
    s.see(f"Finished {s.tag}")
    s.expect("question", "permission")
    approve_job(s, "shells")
    s.release("shell")
    s.end_job()
    s.expect("done")
