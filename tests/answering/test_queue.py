"""`send --queue`, through the real worker. tests/features/test_follow_ups.py has the rules."""

import subprocess

from support.waiting import wait_equal, wait_for


def send(claude, *arguments, **options):
    return claude.server.cli("send", "--pane", claude.pane, *arguments, check=False, **options)


def test_it_waits_for_the_turn_and_a_draft_outlives_the_tracker_and_reports_its_turn(claude):
    server, text = claude.work().type("half").server, "-v '#{x}' é;\n\n  two"
    command = [server.sandbox.root / "scripts/claude-status", "send", "--pane", claude.pane]
    command += ["--queue", "--wait", "--", text]
    env = server.sandbox.env | server.env
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as waiting:
        wait_for(lambda: claude.row.follow_ups)
        claude.finish("Not this turn.")
        wait_for(lambda: "holds unsent text" in send(claude, "--list").stderr)
        server.sandbox.kill_tracker()
        server("send-keys", "-t", claude.pane, "C-c")
        wait_equal(claude.received, [{"prompt": text}])
        wait_for(lambda: claude.row.state == "running")
        claude.finish("This turn.")
        assert (waiting.communicate()[0], waiting.returncode) == ("This turn.\n", 0)
    assert (claude.row.follow_ups, claude.received()) == (0, [{"prompt": text}])


def test_what_would_be_refused_later_is_refused_now_and_withdraw_gives_the_rest_back(claude):
    assert claude.work().look().can_queue
    assert "100 KB" in send(claude, "--queue", "-", input="x" * 200_000).stderr
    assert "for a command" in send(claude, "--queue", "/two\nlines").stderr
    assert send(claude, "--queue", "keep\nthis").returncode == 0
    result = send(claude, "--withdraw")
    assert (result.returncode, result.stdout) == (0, "keep\nthis\n")
    assert (send(claude, "--withdraw").returncode, claude.row.follow_ups) == (1, 0)
