"""Aider asks about a command once its answer is complete, and the model does not go on after it."""

from live import scenario
from live.driver import SHELL_PROMPT


def suggest_command(s):
    s.start()
    s.send("command")
    s.streaming()
    s.release()
    s.expect("question", "permission")


@scenario("aider")
def command_approved(s):
    """It prints nothing for longer than it takes a still screen to count as idle."""
    suggest_command(s)
    s.press("approve")
    s.wait_job()
    s.expect("running", hold=12)
    s.end_job()
    s.expect("done", "ready")


@scenario("aider")
def command_denied(s):
    suggest_command(s)
    s.press("deny")
    s.expect("done", "ready")


@scenario("aider")
def start_up_question(s):
    s.see(SHELL_PROMPT)
    s.prompt("aider --gitignore")
    s.expect("question", r"\.gitignore.*\[Yes\]:")
    s.press("approve")
    s.expect("idle", "ready")


@scenario("aider")
def completions_are_no_turn(s):
    s.start()
    s.tmux("send-keys", "-t", s.pane, "-l", "/c")
    s.expect("idle", "/commit", hold=2)


@scenario("aider")
def history_cleared(s):
    s.start()
    s.turn()
    s.prompt("/clear")
    s.expect("idle", "All chat history cleared")
    s.turn()


@scenario("aider")
def restore_by_folder(s):
    s.start("--dry-run")
    s.turn()
    first = s.tag
    for _ in range(2):
        s.kill_server()
        said = s.cli("restore")
        assert "Resumed 1 conversation." in said, said
        s.pane = "main:0"
        s.expect("done", "Restored previous conversation")
    assert "--restore-chat-history --dry-run" in s.screen().replace("\n", "")
    s.see("ready")
    s.turn()
    assert f"Finished {first}" in str(s.mock.requests[-1])
