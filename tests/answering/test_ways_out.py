"""What gets an agent out of a state in which it takes no prompt."""


def test_an_interrupt(claude):
    assert claude.act("interrupt") == ("refused", "it is at rest")
    claude.work()
    assert (claude.act("interrupt").result, claude.received()) == ("done", [{"escape": True}])


def test_text_in_its_box_can_be_cleared_or_sent(claude):
    assert claude.type("never mind").look().draft == "never mind"
    assert (claude.act("clear_box").result, claude.received()) == ("done", [])
    claude.type("go on")
    assert (claude.act("send_box").result, claude.received()) == ("done", [{"prompt": "go on"}])


def test_leaving_copy_mode(claude):
    claude.server("copy-mode", "-t", claude.pane)
    assert claude.act("leave_copy_mode").result == "done"
    assert claude.server.format("#{pane_in_mode}", claude.pane) == "0"


def test_an_esc_at_a_dialog(claude):
    claude.ask()
    assert (claude.act("escape").result, claude.received()) == ("done", [{"escape": True}])
