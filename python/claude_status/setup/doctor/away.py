"""Push, the web view and keeping awake. Nothing here prints a push URL or a link that signs in."""

from __future__ import annotations

import shutil
import subprocess

from claude_status.client.settings import settings_here
from claude_status.setup.doctor import Finding, Findings
from claude_status.system import push_job, sleep, web_server
from claude_status.system.invocation import quoted
from claude_status.system.push_job import Job
from claude_status.tmux.options import Settings

_HOLD_SECONDS = 5.0


def check_away(send_test: bool) -> Findings:
    settings = settings_here()
    yield from _check_push(settings, send_test)
    yield from _check_web_view(settings)
    if settings["@claude_web"] != "off" and settings.is_on("@claude_keep_awake"):
        yield _check_keep_awake()


def _check_push(settings: Settings, send_test: bool) -> Findings:
    urls = push_job.urls(settings["@claude_push_url"])
    link = web_server.link(settings["@claude_web_url"])
    for index, url in enumerate(urls):
        label = push_job.label(index, len(urls))
        problem = _run(Job(url), push_job.CHECK_SECONDS)
        if send_test and not problem:
            test = Job(url, "claude-status test alert", "Pushes reach you", link)
            problem = _run(test, push_job.SEND_SECONDS)
        if problem:
            fix = "check the network, and the URL against Apprise's page for your service"
            yield Finding("push", "warning", f"{label}: {problem}", fix)
        elif send_test:
            yield Finding("push", "ok", f"sent a test to {label}")
        else:
            message = f"{label} is valid; {quoted('doctor --test-alert')} tests it"
            yield Finding("push", "ok", message)


def _run(job: Job, seconds: float) -> str:
    """Returns the problem, if any. stderr is dropped, as pip may quote a proxy's password there."""
    try:
        done = subprocess.run(
            push_job.ARGV, input=job.encode(), capture_output=True, timeout=seconds
        )
    except subprocess.TimeoutExpired:
        return push_job.problem(None, "")
    return push_job.problem(done.returncode, done.stdout.decode(errors="replace"))


def _check_web_view(settings: Settings) -> Findings:
    if running := web_server.running():
        site = running.site
        places = " and ".join(filter(None, (site.own_url, site.url)))
        yield Finding("web view", "ok", f"at {places}" + ", read-only" * site.read_only)
    elif settings["@claude_web"] != "off":
        message = web_server.last_error() or "it has not started yet"
        yield Finding("web view", "warning", message, f"run {quoted('web')} to see more")


def _check_keep_awake() -> Finding:
    if problem := _try_to_hold():
        fix = "turn sleep off in the system's settings, and set @claude_keep_awake to off"
        return Finding("keep awake", "warning", f"the machine may sleep: {problem}", fix)
    message = f"{sleep.PROGRAM} holds off sleep on mains power, while an agent works or waits"
    return Finding("keep awake", "ok", message + "; it is on battery now" * sleep.is_on_battery())


def _try_to_hold() -> str:
    """Returns the problem, if any. With no input, the hold ends at once."""
    if not shutil.which(sleep.PROGRAM):
        return f"{sleep.PROGRAM} is not installed"
    try:
        done = subprocess.run(
            sleep.ARGV,
            input=b"",
            capture_output=True,
            timeout=_HOLD_SECONDS,
            start_new_session=True,
        )
    except subprocess.TimeoutExpired:
        return f"{sleep.PROGRAM} does not answer"
    said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return f"{sleep.PROGRAM} failed: {said or done.returncode}" if done.returncode else ""
