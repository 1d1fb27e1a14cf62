"""Steps that the tests of `restart` share."""

import json

from support.waiting import wait_equal, wait_for

RESTS = ("prompt", "finish", "box")


def restart(desk, *arguments, **options):
    return desk.server.cli("restart", *arguments, timeout=200, **options)


def board(desk):
    return json.loads(desk.server.cli("list", "--json").stdout)


def expect_back(desk, *agents):
    def places():
        return sorted((note["session"], note["pane"]) for note in desk.resumes())

    wait_equal(places, sorted((a["session"], a["pane"]) for a in agents), desk.sandbox.log)
    wait_for(lambda: "restarts" not in board(desk))
    assert not any(desk.is_running(agent) for agent in agents)
    assert desk.offered() == set()
