import pytest


@pytest.mark.parametrize(("folder", "stays"), [("claude-status-x1", False), ("project", True)])
def test_a_killed_agents_log_of_calls_goes_and_no_other_file(rig, tmux, folder, stays):
    log = rig.home / folder / "calls.jsonl"
    rig.write(log, "")
    agent = tmux.agent("api", kind="opencode")
    agent.hook("session.status", root="s", session="s", status="busy", calls=str(log))
    rig.write(log, '{"id": "1", "tool": "bash", "input": {"command": "mysql -pSECRET"}}\n')
    rig.wait(1)
    assert agent.row.activity == "mysql -pSECRET"
    agent.kill()
    rig.wait(2)
    assert (log.exists(), log.parent.exists()) == (stays, stays)
