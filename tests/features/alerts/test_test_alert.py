"""`doctor --test-alert`."""

import json


def alert_checks(server):
    checks = json.loads(server.cli("doctor", "--test-alert", "--json", check=False).stdout)[
        "checks"
    ]
    return [(check["level"], check["message"]) for check in checks if check["check"] == "alert"]


def test_it_takes_every_route_and_names_one_that_fails(server, attach):
    assert alert_checks(server) == [("warning", "there is nowhere to send one")]
    server("set", "-g", "@claude_notify_command", "cat >event; exit 3")
    client = attach(TERM_PROGRAM="ghostty")
    server.settle()
    assert alert_checks(server) == [
        ("warning", "@claude_notify_command exited with 3"),
        ("ok", f"sent a notification through the terminal (osc777) on {client.name}"),
        ("ok", f"sent a status-line message on {client.name}"),
    ]
    client.wait_for("777;notify;claude-status test alert;Alerts reach you")
    client.wait_for("claude-status test alert - Alerts reach you")
    assert json.loads((server.sandbox.home / "event").read_text())["event"] == "test"


def test_outside_tmux_it_goes_to_the_terminal(sandbox, terminal):
    shell = terminal(TERM_PROGRAM="iTerm.app")
    shell.type(f"'{sandbox.root}/scripts/claude-status' doctor --test-alert\r")
    shell.wait_for(r"\]9;claude-status test alert")
    shell.wait_for(r"sent a notification through the terminal \(osc9\)")
