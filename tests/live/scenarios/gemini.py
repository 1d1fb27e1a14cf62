"""Scenarios that Gemini CLI has, and few others."""

from live import scenario
from live.driver import SHELL_PROMPT
from live.mock import CLOSING, call
from live.scenarios.all_agents import approve_job, ask_permission


@scenario("gemini")
def trust_and_login(s):
    s.write(".gemini/trustedFolders.json", {})
    settings = s.home / ".gemini/settings.json"
    settings.write_text(settings.read_text().replace("selectedType", "unused"))
    s.see(SHELL_PROMPT)
    s.prompt("gemini")
    s.expect("question", "Do you trust the files", within=3)
    s.key("Enter")
    s.expect("question", "How would you like to authenticate", within=3)
    s.key("Enter")
    s.expect("question", "Enter Gemini API Key", within=3)
    s.key("Enter")
    s.expect("idle", "ready")
    s.turn()


@scenario("gemini")
def automatic_compression(s):
    """Its screen shows only the usual spinner."""
    s.start()
    s.turn("big")
    s.send("full")
    s.wait(lambda: s.mock.asked("summary"), "request for a summary")
    s.expect("compacting")
    s.release("summary")
    s.finish()


@scenario("gemini", "opencode", "kilo")
def retry_interrupted(s):
    s.start()
    s.send("flaky")
    s.expect("error", "retrying")
    s.press("interrupt")
    s.see_gone("retrying")
    s.expect("idle")


@scenario("gemini")
def command_prints_and_falls_silent(s):
    """After 30 s of that, its title asks for action. A real dialog follows the command."""
    compile = call("run_shell_command", {"command": "echo Compiling; sh job.sh"})
    s.mock.script["compile"] = [compile, call("run_shell_command", {"command": "rm x"}), CLOSING]
    s.start()
    ask_permission(s, "compile")
    approve_job(s)
    s.wait(lambda: "Action Required" in s.format("#{pane_title}"), "title that asks for action")
    s.expect("running", hold=4)
    if s.product:
        assert s.cli("explain", "--pane", s.pane).count("DialogOpened") <= 1
    s.end_job()
    s.expect("question", "rm x[\\s\\S]*Allow once", within=2)
    s.press("approve")
    s.finish()


@scenario("gemini", install=None)
def command_prints_and_falls_silent_with_no_hooks(s):
    command_prints_and_falls_silent(s)
