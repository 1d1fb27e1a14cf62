"""`send`, from the command line to what the agent receives."""

import subprocess

from support.drawing_claude import DrawingClaude
from support.waiting import wait_for


def send(claude, *arguments, **options):
    return claude.server.cli("send", "--pane", claude.pane, *arguments, check=False, **options)


def refusal(claude, text="go on"):
    result = send(claude, "-", input=text)
    assert (result.returncode, result.stdout, claude.received()) == (1, "", [])
    return result.stderr


def sending(claude, *arguments):
    """A `send` whose prompt has arrived."""
    server = claude.server
    command = [server.sandbox.root / "scripts/claude-status", "send", "--pane", claude.pane]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    process = subprocess.Popen([*command, *arguments], env=server.sandbox.env | server.env, **pipes)
    wait_for(claude.received)
    return process


def test_text_stays_text(claude):
    text = "-v '#{x}' $HOME é;\n!two\n\n  three\nC:\\"
    assert send(claude, "--", text).returncode == 0
    assert claude.received() == [{"prompt": text}]
    assert claude.server("list-buffers") == ""


def test_100_kb_with_crlf_arrive_whole_in_copy_mode(claude):
    lines = [f"+ line {number:06} of a diff" for number in range(4000)]
    claude.server("copy-mode", "-t", claude.pane)
    assert send(claude, "-", input="\r\n".join(lines) + "\r\n").returncode == 0
    assert claude.received() == [{"prompt": "\n".join(lines)}]
    assert claude.server.format("#{pane_in_mode}", claude.pane) == "1"


def test_text_that_would_not_arrive_as_it_is(claude):
    assert "empty" in refusal(claude, " \n")
    assert "100 KB" in refusal(claude, "x\r\n" * 350_000)
    assert "control character" in refusal(claude, "a\x1b[201~b")
    assert "tabs" in refusal(claude, "a\tb")
    assert "/clear for a command" in refusal(claude, "/clear failed\nat line 3")


def test_only_an_agent_at_rest_gets_it(claude):
    assert "at work" in refusal(claude.work())
    assert "at a dialog" in refusal(claude.ask())


def test_a_draft_is_kept(claude):
    assert "unsent text" in refusal(claude.type("half a thought"))


def test_a_screen_that_we_do_not_know_takes_no_prompt(server):
    agent = server.agent("api").reach("done").read_keys()
    result = server.cli("send", "go on", "--pane", agent.pane, check=False)
    assert (result.returncode, agent.keys()) == (1, "")
    assert "neither a prompt box nor a dialog" in result.stderr


def test_text_that_enter_does_not_submit_is_taken_out_again(server):
    claude = DrawingClaude.start(server, deaf_to_enter=True)
    assert "Enter does not submit" in refusal(claude, "marmalade")
    assert "marmalade" not in server("capture-pane", "-pt", claude.pane)


def test_a_shell_gets_nothing(server):
    result = server.cli("send", "touch x", "--pane", "main:home", check=False)
    assert (result.returncode, "no agent in pane" in result.stderr) == (1, True)


def test_wait_prints_the_whole_last_message_of_that_turn(claude):
    message = "\n".join(f"**Line** {n}" for n in range(300))
    with sending(claude, "--wait", "go on") as process:
        claude.finish(message)
        assert (*process.communicate(), process.returncode) == (message + "\n", "", 0)


def test_wait_tells_of_an_interrupt(claude):
    with sending(claude, "--wait", "go on") as process:
        wait_for(lambda: claude.row.state == "running")
        claude.server("send-keys", "-t", claude.pane, "Escape")
        assert ("interrupted" in process.communicate()[1], process.returncode) == (True, 1)


def test_wait_tells_of_an_exit(claude):
    with sending(claude, "--wait", "go on") as process:
        wait_for(lambda: last_act_is_noted(claude))
        claude.server("kill-pane", "-t", claude.pane)
        assert process.wait() == 3


def last_act_is_noted(claude):
    return [file for file in claude.server.sandbox.state.glob("answers/*") if not file.suffix]
