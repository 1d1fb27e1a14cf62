"""The hook that waits beside a dialog: its answer arrives, and it is never in the way."""

import os
import signal

from claude_status.answering.shown import Answer
from support.waiting import wait_equal, wait_for

ALLOW = {"decision": {"behavior": "allow"}}


def waiting(claude):
    return list(claude.server.sandbox.state.glob("waiting/*"))


def test_a_yes_needs_no_key(claude):
    command = "\n".join(f"echo {number}" for number in range(200))
    claude.ask(command).server("copy-mode", "-t", claude.pane)
    assert claude.look().parts[0].text == command
    assert (claude.act("choose", choice=0).result, claude.received()) == ("done", [ALLOW])
    assert (waiting(claude), claude.server("list-buffers")) == ([], "")
    claude.server.settle()
    assert "echo 199" not in (claude.server.sandbox.state / "state.json").read_text()


def test_each_dialog_keeps_its_own_request_across_a_restart_of_the_tracker(claude):
    content = "x" * 300_000
    claude.request("Write", {"file_path": "/a/f", "content": content}).ask("second")
    claude.server.sandbox.kill_tracker()
    assert claude.look().parts[0].text == "+" + content
    assert claude.act("choose", choice=2, text="No,\n\tthanks").result == "done"
    assert claude.look().parts[0].text == "second"
    assert claude.received() == [{"decision": {"behavior": "deny", "message": "No,\n\tthanks"}}]


def test_a_form_is_sent_once(claude):
    options = [{"label": "Red"}, {"label": "Tell users what went wrong"}]
    asked = [
        {"question": "Which?", "options": options, "multiSelect": True},
        {"question": "Why?", "options": options},
    ]
    claude.request("AskUserQuestion", {"questions": asked})
    assert claude.act("fill", answers=[Answer([0])]).result == "refused"
    assert claude.act("fill", answers=[Answer([1, 0]), Answer(text="2 yes")]).result == "done"
    [received] = claude.received()
    answers = {"Which?": "Red, Tell users what went wrong", "Why?": "2 yes"}
    assert received["decision"]["updatedInput"] == {"questions": asked, "answers": answers}


def test_an_answer_is_for_one_dialog_and_for_a_time(claude):
    shown = claude.ask("same").look()
    late = claude.act("choose", shown, seconds=-1)
    assert (late, claude.received()) == (("refused", "the request has expired"), [])
    assert claude.act("choose", shown).result == "done"
    again = claude.ask("same").act("choose", shown)
    assert (again.result, claude.received()) == ("refused", [ALLOW])


def test_the_pipe_alone_approves_nothing(claude):
    """A sandboxed command can write to it. The dialog then takes keys."""
    [pipe] = waiting(claude.ask())
    pipe.write_text('take\n{"hookSpecificOutput": {"decision": {"behavior": "allow"}}}\n')
    wait_equal(lambda: waiting(claude), [])
    assert claude.received() == []
    assert claude.act("choose", choice=2).result == "done"
    assert claude.received() == [{"choice": "No", "of": {"command": "rm -rf build"}}]


def test_it_ends_after_a_yes_at_the_pane_even_with_the_tracker_stopped(claude):
    assert waiting(claude.ask())
    tracker = claude.server.sandbox.tracker_pid()
    os.kill(tracker, signal.SIGSTOP)
    try:
        claude.server("send-keys", "-t", claude.pane, "Enter")
        wait_equal(lambda: waiting(claude), [])
    finally:
        os.kill(tracker, signal.SIGCONT)


def test_the_tracker_lets_it_go_though_the_next_dialog_is_open(claude):
    claude.ask("first").ask("second").server("send-keys", "-t", claude.pane, "Enter")
    wait_equal(lambda: len(waiting(claude)), 1)
    assert claude.look().parts[0].text == "second"


def test_it_ends_with_its_agent(claude):
    assert waiting(claude.ask())
    os.kill(claude.pid, signal.SIGKILL)
    wait_for(lambda: not waiting(claude))


def test_a_subagents_dialog_is_not_held_up_and_takes_keys(claude):
    claude.ask("a && make test", agent_id="one").ask("b && make test", agent_id="two")
    assert waiting(claude) == []
    for command in ("a && make test", "b && make test"):
        assert claude.look().parts[0].text == command
        assert claude.act("choose", choice=0).result == "done"
        assert claude.received()[-1] == {"choice": "Yes", "of": {"command": command}}
