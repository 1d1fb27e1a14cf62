"""Push and the web view. Nothing here prints a push URL or a link that signs in."""

from __future__ import annotations

import subprocess

from claude_status.client.settings import settings_here
from claude_status.setup.doctor import Finding, Findings
from claude_status.system import push_job, web_server
from claude_status.system.invocation import quoted
from claude_status.system.push_job import Job
from claude_status.tmux.options import Settings


def check_away(send_test: bool) -> Findings:
    settings = settings_here()
    yield from _check_push(settings, send_test)
    yield from _check_web_view(settings)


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
