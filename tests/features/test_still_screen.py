"""An agent that never tells of its dialogs is not forgotten at one."""

import pytest

from claude_status.core.events import Dismissed, Seen
from claude_status.features.alerts.policy import Alert, words
from support.played import PlayedMachine


@pytest.mark.parametrize("look", [Seen(), Dismissed()], ids=["visit", "dismiss"])
@pytest.mark.parametrize(
    ("kind", "program", "event"),
    [("kiro", "kiro-cli", "UserPromptSubmit"), ("antigravity", "agy", "PreInvocation")],
)
def test_it_stays_in_the_queue_until_it_is_seen(kind, program, event, look):
    with PlayedMachine() as machine:
        machine.show("%0", "Allow this action? [y/n/t]")
        pid = machine.processes.start([program], machine.tmux.open("%0"))
        machine.hook(pid, kind, event, {}, "%0")
        machine.wait(60)
        machine.restart_tracker()
        machine.wait(60)
        [row] = machine.tracker.board()
        assert (row.state, row.reason, row.queued) == ("question", "still_screen", True)
        assert words([Alert("wait", row)])[0] == f"{kind} may be waiting"
        machine.tracker.apply(row.id, "look", look)
        machine.wait(60)
        assert machine.board() == [("%0", "idle")]
        machine.show("%0", "It goes on")
        machine.wait(2)
        assert machine.board() == [("%0", "running")]
        machine.wait(12)
        assert machine.board() == [("%0", "question")]


def test_it_alerts_and_a_visit_clears_it(rig, tmux):
    client = tmux.attach()
    agent = tmux.agent("api", kind="kiro", argv=["kiro-cli"]).hook("UserPromptSubmit")
    rig.wait(20)
    assert client.messages[0].startswith("kiro may be waiting")
    # badges/test_visits.py shows that this value makes the real tmux tell of a visit.
    assert tmux.options[agent.pane, "@_claude_agent"] == "done"
    client.go("api")
    assert agent.state == "idle"
