"""Scenarios that only OpenCode and its fork have."""

import json

from live import scenario
from live.driver import SHELL_PROMPT
from live.features.restore import come_back, expect_held, recorded
from live.mock import SUMMARY


@scenario("opencode", "kilo")
def interrupted_at_once(s):
    """Before its first request has gone out, an interrupt sends no error."""
    s.start()
    s.send("silent")
    s.see("esc interrupt")
    s.tmux("send-keys", "-t", s.pane, "Escape")
    s.see("again to interrupt")
    s.tmux("send-keys", "-t", s.pane, "Escape")
    s.see_gone("esc (again to )?interrupt")
    s.expect("idle")


@scenario("opencode")
def no_provider(s):
    file = f".config/{s.profile.agent}/{s.profile.agent}.json"
    s.write(file, {"enabled_providers": ["anthropic"]})
    s.see(SHELL_PROMPT)
    s.prompt(s.profile.agent)
    s.expect("question", "Connect a", within=3)
    s.key("Escape")
    s.see("No provider selected")
    s.expect("idle", within=3)


def doctor(s):
    """The levels of what it says of the agent."""
    checks = json.loads(s.cli("doctor", "--json", check=False))["checks"]
    return {check["level"] for check in checks if check["check"] == s.profile.agent}


@scenario("opencode", "kilo")
def doctor_and_uninstall(s):
    plugins = s.home / f".config/{s.profile.agent}/plugins"
    s.start()
    s.turn()
    assert doctor(s) == {"ok"}
    s.prompt(s.profile.exit_command)
    s.see(SHELL_PROMPT)
    s.cli("uninstall", s.profile.agent, "--yes")
    assert not list(plugins.glob("*"))
    assert doctor(s) == {"warning"}


@scenario("opencode", "kilo")
def plugin_not_loaded(s):
    """The screen has to tell it all, and `doctor` says so."""
    s.start("--pure")
    s.send("shell")
    s.expect("question", "permission", within=3)
    assert doctor(s) == {"warning"}


@scenario("opencode", "kilo")
def two_panes(s):
    """In OpenCode 2 one service runs both conversations, and each pane hears of both."""
    first = s.pane
    s.start()
    s.send("shell")
    s.expect("question", "permission")
    s.new_window()
    s.start()
    s.turn()
    s.pane = first
    s.expect("question", "permission")
    assert len(json.loads(s.cli("list", "--json"))["agents"]) == 2


@scenario("opencode", "kilo")
def left_at_work(s):
    """A turn goes on after /new, with nothing of it on the screen."""
    s.start()
    s.send("plain")
    s.streaming()
    s.prompt(s.profile.clear_command)
    s.expect("running", "ready")
    s.release()
    s.expect("done")


@scenario("opencode2")
def compaction_fails(s):
    s.mock.script["summary"] = [SUMMARY]  # which lacks the heading that it asks for
    s.start()
    s.turn("big")
    s.prompt("/compact")
    s.expect("compacting", "compacting")
    s.release("summary")
    s.expect("error", "did not match")


@scenario("opencode2")
def restore_a_saved_plan_mode(s):
    s.start()
    s.key("BTab")
    s.see("Plan · ")
    s.turn()
    come_back(s)
    s.see("┃ +Plan · ")


@scenario("opencode2")
def restore_holds_an_unsaved_plan_mode(s):
    """The conversation keeps a mode only from the next prompt on, and no flag gives one."""
    s.start()
    s.turn()
    s.key("BTab")
    s.see("Plan · ")
    s.wait(lambda: "its plan mode" in str(recorded(s)), "change of mode")
    expect_held(s, "its plan mode")


@scenario("opencode2")
def restore_a_dialog_that_the_service_kept(s):
    s.start()
    s.send("shell")
    s.expect("question", "permission")
    s.wait(lambda: recorded(s), "record")
    agents = s.descendants(int(s.format("#{pane_pid}")))
    s.tmux("kill-server")  # `kill_server` would end the service too, as the pane's descendant
    s.wait(lambda: not s.run("ps", "-o", "comm=", "-p", agents[0], check=False), "end of OpenCode")
    s.cli("restore")
    s.pane = "main:0"
    s.expect("question", "permission", within=3)
