"""The event loop under a clock that is set back, and with a program that hangs."""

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


def test_a_program_that_outlasts_its_timeout_is_ended():
    loop, statuses = Loop(), []
    loop.run(["sleep", "600"], lambda status, output: statuses.append(status), timeout=0.01)
    while not statuses:
        loop.turn()
    assert statuses == [None]
