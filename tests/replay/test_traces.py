"""Every recording of a real agent, replayed through the real tracker. A mark is named TRACE@TIME.

The readers were written against these, so this is a regression suite and no measure of accuracy.
"""

import sys

import pytest

from support.replay import NAMES, POLL, SOURCES, Replay, as_recorded

# Labels that describe the screen, where our states are defined otherwise.
RELABELLED = {
    # A retry is `error`.
    "copilot/error_exhausted@5.71": "error",
    "omp/error_retry@36.64": "error",
    "pi/error_exhausted@6.5": "error",
    "pi/error_retry@5.71": "error",
    "pi-1.10/error_retry@3.38": "error",
    # A turn that has ended while its shell runs is `shells`.
    "copilot/background_shell@8.95": "shells",
    "grok/background_shell@6.17": "shells",
    "omp/background_shell@9.66": "shells",
    # A plan that waits for approval is `plan`.
    "copilot/plan@7.63": "plan",
    "grok/plan@5.76": "plan",
    # A compaction that the user asked for leaves `done`, as the other agents' traces have it.
    "copilot/compact@16.15": "done",
    "grok/compact@11.45": "done",
    "omp/compact@16.54": "done",
    "pi/compact@13.87": "done",
}
# Marks that come out wrong: what we show, and the signal that is lacking.
GAPS = {
    "claude/wakeup_esc@7.245": ("loop", "only the screen tells, and the trace has none"),
    "claude/local_commands@9.316": ("done", "only the screen tells `!sleep` from /context at once"),
    "opencode/attach@8.66": ("idle", "nothing says which pane is attached to a session"),
    "opencode/attach@11.67": ("idle", "nothing says which pane is attached to a session"),
}
# Claude's marks that are wrong with its hooks and transcript alone, or with its status file alone.
HOOKS_AND_LOG_CANNOT_TELL = {
    "killing a shell": "background_shell_killed_by_user@11.401",
    "a failed compaction": "compact_auto_fails@10.66",
    "an interrupt before any output": "compact_cancelled@10.366 esc_before_output@7.863",
    "a `!command`": "local_commands@9.316",
    "the move": "moved_to_background@12.865 moved_to_background@16.391",
    "an answer, which these traces have in no line of the transcript": """
        permission_approved@11.899 permission_approved_by_hook@4.585 subagent_permission@16.759
        subagent_permission_denied@10.121
    """,
    "a blocked prompt": "prompt_blocked@3.861",
    "a blocked stop": "stop_blocked@6.47",
    "a cancelled wakeup": "wakeup_esc@7.245",
}
STATUS_FILE_CANNOT_TELL = {
    "a failure": "api_400@3.249 api_429@7.387 api_500@6.786 compact_auto_fails@10.66",
    "the move": "moved_to_background@12.865 moved_to_background@16.391",
    "a subagent from a turn": """
        background_agent@5.672 background_agent@8.183 background_agent_fails@5.917
        background_agent_killed_by_user@5.566 background_agent_killed_by_user@7.482
        subagent_permission@5.781 subagent_permission@16.759 subagent_permission_denied@6.064
        subagent_permission_denied@10.121
    """,
    "an interrupt from a finish": """
        clear_and_resume@6.469 clear_and_resume@7.982 compact_auto_interrupted@10.845
        compact_cancelled@10.366 ctrl_c_streaming@7.894 esc_before_output@7.863
        esc_streaming@8.014 esc_tool@7.854
        permission_denied_esc@5.634 permission_denied_no@5.386 plan_rejected@7.467
        prompt_blocked@3.861 question_dismissed@5.924
    """,
    "a wakeup": """
        clear_with_background_work@6.087 cron_create_delete@6.086 cron_one_shot@6.711
        wakeup_esc@5.736 wakeup_fires@5.603 wakeup_stopped@6.424 wakeup_stopped@10.085
    """,
    "a compaction from a turn": """
        compact_auto@7.832 compact_auto_fails@7.602 compact_auto_interrupted@7.836
        compact_cancelled@7.339 compact_manual@7.104
    """,
    "a plan from a permission": """
        plan_approved@4.813 plan_approved@11.317 plan_rejected@4.953
        plan_rejected_with_feedback@4.418
    """,
}
# Marks that only an idle agent's title tells, and so soon that the next poll may come too late.
BEFORE_THE_TITLE_IS_READ = {
    "codex/two_panes@6.92",
    "codex/two_panes@19.7",
    "codex/resume@7.58",
    "grok/error_retry@3.67",
    "opencode/resume@26.45",
}


def wrong_marks(name, **options):
    replay = Replay(name, **options) if options else as_recorded(name)
    marks = {f"{name}@{mark.t}": mark for mark in replay.marks}
    assert marks
    return {
        id: mark.shown.state
        for id, mark in marks.items()
        if mark.shown.state != RELABELLED.get(id, mark.expected)
    }


def gaps_of(name):
    return {id: shown for id, (shown, _) in GAPS.items() if id.startswith(f"{name}@")}


def of(*agents):
    return [name for name in NAMES if name.startswith(agents)]


@pytest.mark.parametrize("name", NAMES)
def test_every_mark_is_right_or_a_known_gap(name):
    assert wrong_marks(name) == gaps_of(name)


@pytest.mark.parametrize("name", NAMES)
def test_bad_conditions_change_nothing(name, monkeypatch):
    """All at once: hooks installed twice, titles seen a poll late, files polled as on a Mac, and
    a new tracker after each mark."""
    if name in of("claude", "codex", "copilot", "gemini"):
        monkeypatch.setitem(sys.modules, "ctypes", None)  # and so no inotify
    lag = POLL if name in of("codex", "copilot", "gemini", "grok", "omp", "vibe") else 0
    is_delicate = any(id.startswith(f"{name}@") for id in BEFORE_THE_TITLE_IS_READ)
    assert wrong_marks(name, copies=2, lag=lag, restarts=not is_delicate) == gaps_of(name)


@pytest.mark.parametrize("name", sorted({id.split("@")[0] for id in BEFORE_THE_TITLE_IS_READ}))
def test_a_new_tracker_misses_only_a_title_that_it_has_yet_to_read(name):
    assert wrong_marks(name, restarts=True).keys() <= GAPS.keys() | BEFORE_THE_TITLE_IS_READ


@pytest.mark.parametrize(
    ("sources", "unknowable"),
    [({"hook", "log"}, HOOKS_AND_LOG_CANNOT_TELL), ({"status"}, STATUS_FILE_CANNOT_TELL)],
)
def test_claude_with_few_sources_misses_only_what_they_cannot_tell(sources, unknowable):
    scripted = [name for name in of("claude") if "/walk_" not in name]
    wrong = {id for name in scripted for id in wrong_marks(name, sources=sources)}
    assert wrong == {f"claude/{id}" for ids in unknowable.values() for id in ids.split()}


@pytest.mark.parametrize(
    "name",
    [
        *(f"{agent}/permission_approved" for agent in ("codex", "gemini", "grok")),
        *(f"{agent}/permission_denied" for agent in ("codex", "gemini", "grok", "omp")),
        *(f"{agent}/question" for agent in ("codex", "gemini", "grok", "omp")),
        *(f"{agent}/plain" for agent in ("codex", "gemini", "omp")),
        "codex/two_panes",
        "codex/resume",
        "grok/error_retry",
        "grok/plan",
    ],
)
def test_the_title_alone_follows_turns_and_dialogs(name):
    assert wrong_marks(name, sources={"title"}).keys() <= BEFORE_THE_TITLE_IS_READ


@pytest.mark.parametrize(
    ("name", "missing"),
    [
        *((f"{agent}/plain", "title") for agent in ("codex", "gemini", "grok", "omp")),
        *((f"{agent}/question", "title") for agent in ("gemini", "grok", "omp")),
        ("gemini/api_400", "title"),
        ("copilot/background_shell", "title"),
        *((f"copilot/{name}", "log") for name in ("plain", "question", "error_fatal", "subagent")),
    ],
)
def test_one_missing_source_is_covered_by_the_others(name, missing):
    if name.startswith("codex"):  # no title, so no pane
        replay = Replay(name, sources=SOURCES - {missing})
        assert [mark.elsewhere for mark in replay.marks[1:3]] == [("running",), ("done",)]
    else:
        assert wrong_marks(name, sources=SOURCES - {missing}) == {}


def test_a_session_of_opencodes_server_is_listed_without_a_pane():
    marks = as_recorded("opencode/attach").marks
    assert [mark.elsewhere for mark in marks] == [(), ("running",), ("done",)]


def test_a_codex_turn_left_running_goes_on_without_a_pane():
    marks = as_recorded("codex/interrupt").marks[-2:]
    assert [(mark.shown.state, *mark.elsewhere) for mark in marks] == [
        ("idle", "running"),
        ("idle", "done"),
    ]


@pytest.mark.parametrize(
    ("name", "state", "reason", "detail"),
    [
        ("codex/permission_approved", "question", "permission", "sleep 5 && touch made.txt"),
        ("codex/subagent", "question", "permission", "sleep 5 && touch made.txt"),
        ("codex/question", "question", "question", "Which colour?"),
        ("codex/plan", "plan", "plan", "Mock plan"),
        ("codex/api_400", "error", "failed", "mock failure 400"),
        ("codex/plain", "done", "finished", "Finished hello."),
        ("copilot/permission_approved", "question", "permission", "sleep 4; touch made.txt"),
        ("copilot/question", "question", "question", "Which colour?"),
        ("copilot/error_fatal", "error", "failed", "mock failure 400"),
        ("gemini/permission_approved", "question", "permission", "sleep 5 && touch made.txt"),
        ("gemini/question", "question", "question", "Which colour?"),
        ("gemini/api_400", "error", "failed", "mock failure 400"),
        ("gemini/plain", "done", "finished", "Finished hello."),
        ("grok/permission_approved", "question", "permission", "sh job.sh"),
        ("grok/question", "question", "question", "Which colour?"),
        ("grok/plain", "done", "finished", "MOCK-FINISHED"),
        ("omp/permission_approved", "question", "permission", "sleep 4; touch made.txt"),
        ("omp/question", "question", "question", "Which colour?"),
        ("opencode/subagent", "question", "permission", "sleep 5 && touch made.txt"),
        ("opencode/api_retry", "error", "retrying", "mock failure 429"),
        ("opencode/plain", "done", "finished", "Finished hello."),
        ("pi-1.10/question", "question", "question", "Which colour?"),
        ("pi-1.10/error_fatal", "error", "failed", "mock failure 400"),
        ("vibe/permission_approved", "question", "permission", "sleep 4; touch made.txt"),
        ("vibe/question", "question", "question", "Which colour?"),
    ],
)
def test_the_detail_says_what_the_agent_wants_or_said(name, state, reason, detail):
    shown = next(mark.shown for mark in as_recorded(name).marks if mark.shown.state == state)
    assert shown.reason == reason
    assert detail in shown.detail


def test_a_permission_that_codexs_reviewer_decides_is_never_a_question():
    assert "question" not in as_recorded("codex/automatic_reviewer").history


def test_copilot_in_autopilot_is_done_once_for_each_prompt():
    assert as_recorded("copilot/autopilot").history == ["idle", *["running", "done"] * 2]


@pytest.mark.parametrize(
    "name",
    [
        *("codex/plan", "codex/subagent", "opencode/subagent_background", "copilot/subagent"),
        *("pi/compact_auto", "pi/error_retry", "omp/background_shell", "omp/error_retry"),
    ],
)
def test_done_never_flashes_on_the_way_to_another_state(name):
    history = as_recorded(name).history
    assert history.index("done") == len(history) - 1
