"""Scenarios that Gemini CLI has, and few others."""

from live import scenario
from live.driver import SHELL_PROMPT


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
