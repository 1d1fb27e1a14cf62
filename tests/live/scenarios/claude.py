"""Scenarios for what only Claude Code does."""

import json
import sys

from live import scenario
from live.driver import FILES
from live.scenarios.all_agents import approve_job, ask_permission, interrupt, permission_approved


@scenario("claude")
def denied_with_comment(s):
    s.start()
    ask_permission(s)
    s.key(*["Down"] * (int(s.see(r"(\d)\. No")[1]) - 1), "Tab")
    s.prompt("try another way")
    s.finish()


@scenario("claude")
def two_dialogs(s):
    s.start()
    ask_permission(s, "two_dialogs")
    s.press("approve")
    s.expect("question", r"(?s)/etc/shells.*Do you want to", hold=2)
    s.press("approve")
    s.finish()


@scenario("claude")
def tool_interrupted(s):
    s.start()
    ask_permission(s)
    approve_job(s)
    interrupt(s)


@scenario("claude")
def queued_prompt(s):
    s.start()
    first = s.send("plain")
    s.streaming()
    s.send("plain")
    s.see("queued")
    s.release(first)
    s.finish()


@scenario("claude")
def stop_blocked(s):
    block = """grep -q '"stop_hook_active":true' || { echo do:child >&2; exit 2; }"""
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": block}]}]}
    s.start("--settings", json.dumps({"hooks": hooks}))
    s.send("plain")
    s.release()
    s.finish(tag="child")


@scenario("claude")
def subagent_asks(s):
    s.start()
    s.send("agent_asks")
    s.release()
    s.see(f"Finished {s.tag}")
    s.expect("question", "permission")
    approve_job(s, "shells")
    s.release("shell")
    s.end_job()
    s.expect("done", "Nothing more to add")


@scenario("claude")
def subagent_ends_during_dialog(s):
    s.start()
    s.send("agent_then_question")
    s.expect("question", "question")
    s.release("child")
    s.expect("question", hold=3)
    s.press("answer")
    s.finish()


@scenario("claude")
def cron(s):
    s.start()
    s.turn("cron", "loop")
    s.turn("plain", "loop")
    s.turn("cron_delete")


@scenario("claude")
def auto_compaction(s):
    s.start()
    s.turn()
    s.send("overflow")
    s.expect("compacting", "compacting")
    s.release("summary")
    s.expect("done", "Nothing more to add")


@scenario("claude")
def nested_print(s):
    s.start()
    ask_permission(s, "nested")
    s.release("child")
    approve_job(s)
    s.end_job()
    s.finish()


@scenario("claude")
def mcp_dialog(s):
    server = {"command": sys.executable, "args": [str(FILES / "mcp_form.py")]}
    s.write("mcp.json", {"mcpServers": {"form": server}})
    s.start("--mcp-config", s.home / "mcp.json", "--allowedTools", "mcp__form__ask")
    s.send("elicit")
    s.expect("question", "May I go on")
    s.key("Enter")
    s.wait_job()
    s.expect("running")
    s.end_job()
    s.finish()


@scenario("claude")
def moved_to_background(s):
    """A daemon takes the turn over, and its hooks have no TMUX_PANE."""
    s.start()
    s.turn()
    s.send("plain")
    s.streaming()
    s.key("Left")
    s.see("(?i)enter to (open|return)")
    s.key("Enter")
    s.see_gone("(?i)enter to (open|return)")
    s.finish()
    s.turn()


@scenario("claude", env={"CLAUDE_CONFIG_DIR": "~/work claude"})
def config_dir(s):
    permission_approved(s)
