"""Answers that once went wrong, and the promises of the hook that waits beside a dialog.

They use the walk's actions and its judge, so only the mock API and the disk decide.
"""

import contextlib
import itertools
import os
import signal
from random import Random

from live import scenario
from live.answers import dialogs, texts, trials, walker
from live.answers.by_dashboard import Dashboard
from live.answers.manners import MANNERS, Asked
from live.answers.pane import DONE, Pane, within
from live.answers.received import Received
from live.answers.routes import REFUSED, Answer, Send
from live.answers.setups import Launch, Setup
from live.driver import Stuck

NUMBERS = itertools.count(1)
PROMPTLY = 5  # seconds; a hook that waited by mistake would hold things up for days
SMALL = Setup(size=(80, 12))
USUAL = Setup(size=(80, 24))


def for_agents(*names):
    """Only these profiles, and not other versions of the same programs."""
    return scenario(*names, exact=True)


def play(pane, route, kind, setup=USUAL, meanwhile=None, may_refuse=False, **fixed):
    """Stage one action, give it, and demand that it arrives, unless nobody could have given it."""
    trial = kind(Random(1), next(NUMBERS), pane.manners, **fixed)
    pane.arrange(setup)
    trial.prepare(pane, texts.draft(trial.mark, setup.draft_lines))
    pane.set_copy_mode()
    if meanwhile:
        meanwhile()
    report = trial.give(route)
    view = route.excerpt()
    verdict, effect = walker.judge(trial, report)
    if not verdict.startswith((walker.DELIVERED, walker.APART, *[REFUSED] * may_refuse)):
        evidence = f"{report.words}\n{effect}\n{view}\n\n{pane.s.snapshot().excerpt()}"
        raise Stuck(f"{verdict}: {trial.name}\n{evidence}")
    pane.leave_copy_mode()
    route.leave(report)
    pane.s.mock.script["walk"] = []
    return verdict


def with_dashboard(s, **launch):
    return Pane(s, Launch(**launch)).start(), Dashboard(s, (80, 24))


@contextlib.contextmanager
def stopped(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def kill_tracker(s):
    tracker = s.tracker_pid()
    os.kill(tracker, signal.SIGKILL)
    s.wait(lambda: s.tracker_pid() != tracker, "end of the tracker")


# send


@for_agents(*MANNERS)
def send_awkward_texts(s):
    pane = Pane(s).start()
    for text in (
        "!!! The build failed\n> notes.txt\nmake: *** [all] Error 1",
        "Do not deploy yet.\nFirst run the tests.\nThen read the log.\nThen ask me.",
        "It is under C:\\",
        "Look at @notes.txt",
    ):
        play(pane, Send(s), trials.Prompt, text=text)


@for_agents(*MANNERS)
def send_large_texts(s):
    pane = Pane(s).start()
    too_large, large = (
        texts.diff(Random(1), size).replace("\n", "\r\n") for size in (1_000_000, 97_000)
    )
    play(pane, Send(s), trials.Prompt, text=too_large)
    assert not s.mock.requests, "more than the limit was not refused"
    play(pane, Send(s), trials.Prompt, text=large)


@for_agents(*MANNERS)
def send_keeps_a_draft(s):
    pane = Pane(s).start()
    for lines in (10, 1):
        play(pane, Send(s), trials.Prompt, USUAL._replace(draft_lines=lines), text=f"Ours {lines}")
        pane.rest()


@for_agents("claude")
def send_with_enter_rebound(s):
    bindings = {"enter": "chat:newline", "ctrl+j": "chat:submit"}
    s.write(".claude/keybindings.json", {"bindings": [{"context": "Chat", "bindings": bindings}]})
    play(Pane(s).start(), Send(s), trials.Prompt, text="Enter adds a line here")


@for_agents("claude")
def send_in_the_transcript_view(s):
    pane = Pane(s).start()
    play(pane, Send(s), trials.Prompt, text="A first turn")

    def open_view():
        pane.key("C-o")
        s.see("(?i)transcript")

    verdict = play(pane, Send(s), trials.Prompt, meanwhile=open_view, may_refuse=True, text="quiet")
    if verdict == REFUSED:  # and none of it is left in the box
        pane.key("C-o")
        s.see_gone("(?i)transcript")
        play(pane, Send(s), trials.Prompt, text="After the view")


@for_agents("claude")
def send_with_the_tracker_stopped(s):
    """What was refused does not happen once the tracker goes on."""
    pane = Pane(s).start()
    received = Received(s.mock)
    with stopped(s.tracker_pid()):
        report = Send(s).prompt("Too late")
    assert report.result == REFUSED, report
    play(pane, Send(s), trials.Prompt, text="In time")
    assert received.prompts() == ["In time"], received.prompts()


# Dialogs


@for_agents(*MANNERS)
def long_requests_are_shown_whole(s):
    pane, dashboard = with_dashboard(s)
    play(pane, dashboard, dialogs.Approve, Setup(size=(120, 50)), request=("edit", 2))
    play(pane, dashboard, dialogs.Approve, request=("edit", 120))
    play(pane, dashboard, dialogs.Approve, SMALL, request=("command", 22))
    play(pane, dashboard, dialogs.Approve, SMALL._replace(copy_mode=True), request=("command", 22))


@for_agents("claude")
def two_subagents_wait(s):
    play(*with_dashboard(s), dialogs.TwoSubagents)


@for_agents("claude", "gemini", "opencode", "copilot")
def form_of_two_questions(s):
    tell = "Tell users what went wrong"
    form = [
        (Asked("Which steps?", "Steps", ["Retry", tell, "Log"], True), Answer([tell, "Log"], "")),
        (Asked("Which colour?", "Colour", ["Red", "Blue"], False), Answer([], "2 yes")),
    ]
    play(*with_dashboard(s, vim=MANNERS[s.profile.name].has_vim), dialogs.Form, form=form)


@for_agents("claude", "gemini", "copilot")
def long_plan_feedback_in_vim_mode(s):
    pane = Pane(s, Launch(vim=True)).start(in_plan_mode=True)
    words = "Leave the tests alone, and keep the old names. " * 3 + "Thanks"
    play(pane, Dashboard(s, (80, 24)), dialogs.SendPlanBack, words=words)


@for_agents("claude", "codex", "gemini", "copilot")
def interrupt_in_vim_mode(s):
    pane, dashboard = with_dashboard(s, vim=True)
    for normal_mode in (False, True):
        play(pane, dashboard, trials.Interrupt, USUAL._replace(normal_mode=normal_mode))
        pane.rest()


# The hook that waits


def waiting_hooks(s):
    pids = s.descendants(int(s.format("#{pane_pid}")))
    return [pid for pid in pids if "PermissionRequest" in arguments_of(s, pid)]


def arguments_of(s, pid):
    """Empty once it has ended."""
    state, _, arguments = s.run("ps", "-wwo", "stat=,args=", "-p", pid, check=False).partition(" ")
    return "" if state.startswith("Z") else arguments


def ask_for_job(pane):
    """Returns the processes of the hook that waits."""
    pane.begin_turn("shell-1", [pane.manners.shell("sh job.sh && touch job.ended"), DONE])
    pane.s.see("permission")
    return pane.s.wait(lambda: waiting_hooks(pane.s), "hook that waits")


def approve_at_the_pane(pane, hooks):
    """The hook goes while the tool still runs, and the tool runs to its end."""
    s = pane.s
    s.press("approve")
    s.wait_job()
    s.wait(lambda: not any(arguments_of(s, pid) for pid in hooks), "end of the hook", PROMPTLY)
    finish_job(s)


def finish_job(s):
    s.end_job()
    s.wait((s.project / "job.ended").exists, "end of the approved command", PROMPTLY)
    s.wait(lambda: s.mock.asked("shell-1") == 2, "result at the model", PROMPTLY)


@for_agents("claude")
def hook_ends_after_a_yes_at_the_pane(s):
    pane = Pane(s).start()
    approve_at_the_pane(pane, ask_for_job(pane))


@for_agents("claude")
def hook_ends_with_the_tracker_killed(s):
    pane = Pane(s).start()
    hooks = ask_for_job(pane)
    kill_tracker(s)
    approve_at_the_pane(pane, hooks)


@for_agents("claude")
def hook_ends_with_the_tracker_stopped(s):
    pane = Pane(s).start()
    with stopped(s.tracker_pid()):
        approve_at_the_pane(pane, ask_for_job(pane))


@for_agents("claude")
def late_no_leaves_an_approved_tool_alone(s):
    pane, dashboard = with_dashboard(s)
    ask_for_job(pane)
    dashboard.key("Right")
    dashboard.read("pick")
    no = dashboard.digit_of(dialogs.NO)
    s.tmux("send-keys", "-t", s.pane, "Enter", ";", "send-keys", "-t", dashboard.pane, no)
    s.wait_job()
    s.wait(dashboard.outcome, "outcome in the dashboard")
    assert not dashboard.outcome()[0].startswith(" Sent"), dashboard.excerpt()
    finish_job(s)


@for_agents("claude")
def hook_does_not_delay_a_subagent(s):
    pane = Pane(s).start()
    s.send("agent_asks")
    s.release()
    pane.need(lambda: s.mock.asked("shell"), "request of the subagent")
    s.wait(lambda: "Do you want to" in s.screen(), "dialog of the subagent", PROMPTLY)
    assert not waiting_hooks(s)
    s.press("approve")
    s.wait_job()


@for_agents("claude")
def hook_does_not_stall_print_mode(s):
    """There is nobody to ask, so Claude refuses the command and tells the model."""
    s.mock.script["shell"] = [MANNERS["claude"].shell("touch made"), DONE]
    s.prompt("claude -p --permission-mode manual do:shell-1")
    s.wait(lambda: s.mock.asked("shell-1"), "first request")
    s.wait(lambda: s.mock.asked("shell-1") == 2, "refusal at the model", PROMPTLY)
    assert not (s.project / "made").exists()


@for_agents(*MANNERS)
def dont_ask_again_covers_that_command(s):
    play(*with_dashboard(s), dialogs.AllowAlways)


@for_agents("claude")
def dont_ask_again_does_not_accept_edits(s):
    """For `touch`, Claude's own suggestions to the hook include the mode that accepts all edits."""
    pane, dashboard = with_dashboard(s)
    edit = pane.manners.edit(str(s.project / "notes.txt"), "notes", "loss")
    pane.begin_turn("grant-1", [pane.manners.shell("touch made"), *edit, DONE])
    pane.wait_for_dialog()
    report = dashboard.choose(r"(?i)^yes, (?!.*(edits|mode))")
    s.wait(lambda: s.mock.asked("grant-1") >= 3, f"call of Edit after {report.words}", PROMPTLY)
    assert (s.project / "made").exists()
    s.see("Do you want to make this edit")
    assert not within(1, lambda: "loss" in (s.project / "notes.txt").read_text())


@for_agents("claude")
def request_outlasts_the_tracker(s):
    """The pane is too small to show the command, so only the stored request can."""
    pane, dashboard = with_dashboard(s)

    def restart():
        kill_tracker(s)
        s.cli("list")  # which starts another
        dashboard.restart()

    play(pane, dashboard, dialogs.Approve, SMALL, restart, request=("command", 22))


@for_agents("claude")
def approval_under_a_draft_and_the_transcript_view(s):
    pane, dashboard = with_dashboard(s)
    play(pane, dashboard, dialogs.Approve, USUAL._replace(draft_lines=10), request=("command", 1))
    pane.rest()

    def open_view():
        pane.key("C-o")
        s.see("(?i)transcript")

    play(pane, dashboard, dialogs.Approve, meanwhile=open_view, request=("command", 1))
