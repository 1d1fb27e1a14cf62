"""What gets an agent out of a state in which it takes no prompt."""

from claude_status import answering


def test_an_interrupt(claude, do):
    assert do("interrupt") == ("refused", "it is at rest")
    claude.work()
    assert (do("interrupt").result, claude.received()) == ("done", [{"escape": True}])


def test_text_in_its_box_can_be_cleared_or_sent(claude, do):
    assert answering.look(claude.type("never mind").row).draft == "never mind"
    assert (do("clear_box").result, claude.received()) == ("done", [])
    claude.type("go on")
    assert (do("send_box").result, claude.received()) == ("done", [{"prompt": "go on"}])


def test_leaving_copy_mode(claude, do):
    claude.server("copy-mode", "-t", claude.pane)
    assert do("leave_copy_mode").result == "done"
    assert claude.server.format("#{pane_in_mode}", claude.pane) == "0"


def test_an_esc_at_a_dialog(claude, do):
    claude.ask()
    assert (do("escape").result, claude.received()) == ("done", [{"escape": True}])
