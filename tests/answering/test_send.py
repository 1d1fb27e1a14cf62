"""`send`, from the command line to what the agent receives. test_prompts.py has the refusals."""

import subprocess

from support.waiting import wait_for


def send(claude, *arguments, **options):
    return claude.server.cli("send", "--pane", claude.pane, *arguments, check=False, **options)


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


def test_a_refusal_types_nothing_and_endless_input_is_not_read(claude):
    result = send(claude, "-", input="x\r\n" * 350_000)
    assert (result.returncode, result.stdout, claude.received()) == (1, "", [])
    assert "100 KB" in result.stderr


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
    before = noted_acts(claude)
    with sending(claude, "--wait", "go on") as process:
        wait_for(lambda: noted_acts(claude) > before)
        claude.server("kill-pane", "-t", claude.pane)
        assert process.wait() == 3


def noted_acts(claude):
    return {file for file in claude.server.sandbox.state.glob("answers/*") if not file.suffix}
