"""Which waits alert, with the time in the test's hands."""

import json

import pytest

from claude_status.core.board import Row
from claude_status.core.reasons import Reason
from claude_status.core.states import State
from claude_status.features.alerts import delivery
from claude_status.features.alerts.policy import Alert, Policy, words


def row(id="a", state="question", reason="permission", since=0.0, **fields):
    place = {"pane": "%1", "window": id, "session": "main", "window_index": 1}
    return Row(id, "claude", State(state), Reason(reason), "make", since, **{**place, **fields})


def play(boards, until=1000, policy=None, start=0, hosts=lambda now: (), away=lambda now: False):
    """`boards` maps a time to the board from then on. Returns the messages, with their times."""
    policy, board, messages = policy or Policy({}), [], []
    for tick in range(start * 4, until * 4):
        now = tick / 4
        board = boards.get(now, board)
        policy.observe(board, now, hosts(now), is_away=away(now))
        if alerts := policy.take(now, lambda row: 300):
            policy.sent(now)
            messages.append((now, *(f"{event} {row.id}" for event, row in alerts)))
    return messages


@pytest.mark.parametrize("state", ["question", "plan"])
def test_a_blocked_agent_gets_one_alert_and_one_reminder(state):
    assert play({0: [row(state=state)]}) == [(1, "wait a"), (301, "reminder a")]


@pytest.mark.parametrize(("state", "reason"), [("done", "finished"), ("error", "failed")])
def test_an_ended_turn_gets_no_reminder(state, reason):
    assert play({0: [row(state=state, reason=reason)]}) == [(1, "wait a")]


@pytest.mark.parametrize(
    "silent",
    [
        row(state="error", reason="retrying"),
        row(state="idle", reason="interrupted"),
        row(state="shells", reason="background", queued=True),
        row(state="loop", reason="scheduled"),
        row(state="done", reason="unread"),
        row(state="done", reason="cut_off_background"),
        row(state="error", reason="cut_off_mid_turn"),
        row(parked=True),
        row(state="done", reason="finished", since=-3600),
    ],
    ids=lambda row: f"{row.state}-{row.reason}",
)
def test_silent(silent):
    assert play({0: [silent]}) == []


def test_a_question_from_before_we_knew_its_agent_gets_only_the_reminder():
    assert play({0: [row(since=-3600)]}) == [(301, "reminder a")]


def test_a_dialog_that_resolves_in_a_moment():
    assert play({0: [row()], 0.75: [row(state="running")]}) == []


def test_an_answer_or_parking_cancels_the_reminder():
    assert play({0: [row()], 9: [row(state="running")]}) == [(1, "wait a")]
    assert play({0: [row()], 9: [row(parked=True)], 20: [row()]}) == [(1, "wait a")]


def test_an_open_wait_is_announced_once_when_the_user_has_left():
    def away(now):
        return 180 <= now < 600 or now >= 800

    assert play({0: [row(state="done")]}, away=away) == [(1, "wait a"), (180, "wait a")]
    assert play({0: [row()]}, away=away) == [(1, "wait a"), (180, "wait a"), (480, "reminder a")]
    assert play({200: [row(state="done", since=200)]}, away=away) == [(201, "wait a")]
    assert play({0: [row(state="idle", reason="died")]}, away=away) == [(180, "died a")]
    for later in ([], [row(parked=True)]):
        assert play({0: [row()], 9: later}, away=away) == [(1, "wait a")]


def test_leaving_after_the_reminder_brings_no_second_one():
    messages = play({0: [row()]}, away=lambda now: now >= 400)
    assert messages == [(1, "wait a"), (301, "reminder a"), (400, "wait a")]


def test_a_death_at_a_dialog_is_no_repeat_of_its_alert():
    policy = Policy({})
    play({0: [row()]}, 5, policy)
    policy.note_outcome(Alert("wait", row()), was_told=True, is_away=False)
    assert policy.is_repeat(Alert("wait", row()))
    policy.observe([], 6)
    assert not policy.is_repeat(Alert("died", row()))


def test_a_second_dialog_is_a_new_wait():
    assert play({0: [row()], 9: [row(since=9)]}, 20) == [(1, "wait a"), (10, "wait a")]


def test_long_retries_that_end_in_failure():
    boards = {0: [row(state="error", reason="retrying")], 200: [row(state="error", reason="x")]}
    assert play(boards) == [(201, "wait a")]


def test_a_burst_is_one_message_with_the_most_urgent_first():
    a, b, c = row("a", "done"), row("b", "done", since=0.75), row("c", since=1.5)
    assert play({0: [a], 0.75: [a, b], 1.5: [a, b, c]}, 20) == [(2.5, "wait c", "wait a", "wait b")]


def test_an_endless_stream_neither_starves_nor_floods():
    rows = [row(str(n), "done", since=n / 2) for n in range(60)]
    messages = play({n / 2: rows[: n + 1] for n in range(60)}, 60)
    times = [message[0] for message in messages]
    assert times[0] <= 4
    assert min(later - earlier for earlier, later in zip(times, times[1:])) >= 3
    assert sum(len(message) - 1 for message in messages) == 60


def test_a_restart_repeats_nothing_and_forgets_nothing():
    first = Policy({})
    assert play({0: [row()]}, 5, first) == [(1, "wait a")]
    second = Policy(json.loads(json.dumps(first.waits)))
    assert play({5: [row()]}, policy=second, start=5) == [(301, "reminder a")]


def test_a_host_alerts_once_for_each_wait_since_it_first_connected():
    old, new, missed = (
        row(f"box/{name}", "done", "finished", host="box", since=-9999)  # its clock is wrong
        for name in ("old", "new", "missed")
    )
    boards = {0: [old], 10: [old, new], 20: [], 30: [old, new, missed]}
    messages = play(boards, hosts=lambda now: () if 20 <= now < 30 else ("box",))
    assert messages == [(11, "wait box/new"), (31, "wait box/missed")]


def test_a_reminder_that_came_due_while_its_host_was_down_follows_when_it_is_back():
    asks = row("box/a", host="box")
    boards = {10: [asks], 20: [], 500: [asks]}
    messages = play(boards, hosts=lambda now: () if 20 <= now < 500 else ("box",))
    assert messages == [(11, "wait box/a"), (500, "reminder box/a")]


def test_an_alert_that_was_put_off_comes_again():
    policy, done = Policy({}), row(state="done", reason="finished")
    play({0: [done]}, 5, policy)
    policy.put_off(Alert("wait", done), 5)
    assert play({5: [done]}, policy=policy, start=5) == [(35, "wait a")]


@pytest.mark.parametrize(
    ("last", "alerts"),
    [
        (row(state="running"), True),
        (row(state="question"), True),
        (row(state="error", reason="retrying"), True),
        (row(state="done"), False),
        (row(state="idle"), False),
        (row(parked=True), False),
    ],
)
def test_only_a_death_in_mid_turn_alerts(last, alerts):
    policy = Policy({})
    policy.died(last, 0)
    assert play({}, 9, policy) == [(1, "died a")] * alerts


def test_words():
    assert words([Alert("wait", row())]) == ("claude needs permission", "main:1 a: make")
    outside = row(state="done", pane=None, window=None, cwd="/src/shop/", host="box")
    assert words([Alert("wait", outside)]) == ("claude is done", "box shop: make")
    title, body = words([Alert("reminder", row(str(n))) for n in range(6)])
    assert title == "6 agents need you"
    assert body.endswith("main:1 3: claude still needs permission | 2 more")


def test_a_huge_burst_is_still_whole_json_that_fits_a_pipe():
    data = delivery.event_json([Alert("wait", row(str(n), cwd="界" * 300)) for n in range(500)])
    assert len(data) < 16384
    assert json.loads(data)["count"] == 500


def test_an_agents_title_does_not_replace_the_messages():
    event = json.loads(delivery.event_json([Alert("wait", row(title="Fix login"))]))
    assert (event["title"], event["agent_title"]) == ("claude needs permission", "Fix login")
    assert event["body"] == "Fix login (main:1 a): make"
