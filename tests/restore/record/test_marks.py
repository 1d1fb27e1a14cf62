"""What the user has said about a conversation comes back with it after a reboot."""

from support.waiting import wait_equal, wait_for


def marks(desk):
    return {row["title"]: (row["reason"], row["parked"]) for row in desk.sandbox.board()}


def test_titles_parking_and_unread_survive_and_a_cut_off_can_be_dismissed(desk):
    cli = desk.server.cli
    agents = {
        "Parked": desk.start(then=("prompt", "ask")),
        "Unread": desk.start(then=("prompt", "finish")),
        "Busy": desk.start(),
    }
    for title, agent in agents.items():
        cli("rename", title, "--pane", agent["pane"])
    cli("park", "--pane", agents["Parked"]["pane"])
    cli("dismiss", "--pane", agents["Unread"]["pane"])
    cli("unread", "--pane", agents["Unread"]["pane"])
    wait_for(lambda: desk.entry(agents["Parked"])["parked"])
    desk.reboot()
    wait_for(lambda: "3 conversations wait to be restored" in cli("list").stdout)
    assert "3 conversations wait to be restored" in cli("doctor", check=False).stdout
    assert "Parked (my home, main:1)" in desk.restore().stdout
    expected = {
        "Parked": ("cut_off_at_dialog", True),
        "Unread": ("finished", False),
        "Busy": ("cut_off_mid_turn", False),
    }
    wait_equal(lambda: marks(desk), expected)
    assert "restored" not in cli("list").stdout
    (busy,) = (row for row in desk.sandbox.board() if row["title"] == "Busy")
    cli("dismiss", "--pane", busy["pane"])
    assert marks(desk) == {**expected, "Busy": ("seen", False)}
