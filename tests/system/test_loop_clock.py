"""The event loop under a clock that is set back."""

from claude_status.system.loop import Loop


def test_a_due_timer_does_not_ring_once_a_listener_to_the_clock_has_cancelled_it():
    loop, rung = Loop(), []
    loop.later(0, lambda: rung.append("first"))
    loop.turn()
    timer = loop.later(0, lambda: rung.append("cancelled"))
    loop.on_clock_set_back.append(lambda seconds: timer.cancel())
    real_time = loop.time
    loop.time = lambda: real_time() - 3600
    loop.turn()
    assert rung == ["first"]
