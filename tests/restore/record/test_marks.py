"""What the user has said about a conversation comes back with it after a reboot."""

from support.waiting import wait_equal, wait_for


def marks(played):
    return {row["title"]: (row["reason"], row["parked"]) for row in played.board()}


def test_titles_parking_and_unread_survive_and_a_cut_off_can_be_dismissed(played):
    cli = played.server.cli
    agents = {
        "Parked": played.start(then=("prompt", "ask")),
        "Unread": played.start(then=("prompt", "finish")),
        "Busy": played.start(),
    }
    for title, agent in agents.items():
        cli("rename", title, "--pane", agent["pane"])
    cli("park", "--pane", agents["Parked"]["pane"])
    cli("dismiss", "--pane", agents["Unread"]["pane"])
    cli("unread", "--pane", agents["Unread"]["pane"])
    wait_for(lambda: played.entry(agents["Parked"])["parked"])
    played.reboot()
    cli = played.server.cli
    wait_for(lambda: "3 conversations wait to be restored" in cli("list").stdout)
    assert f"Parked ({played.home.name}, main:1)" in played.restore().stdout
    expected = {
        "Parked": ("cut_off_at_dialog", True),
        "Unread": ("finished", False),
        "Busy": ("cut_off_mid_turn", False),
    }
    wait_equal(lambda: marks(played), expected)
    assert "restored" not in cli("list").stdout
    (busy,) = (row for row in played.board() if row["title"] == "Busy")
    cli("dismiss", "--pane", busy["pane"])
    assert marks(played) == {**expected, "Busy": ("seen", False)}
