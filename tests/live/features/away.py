"""From an idle user to a push, and from its link to an answer, with a real ntfy and a browser.

Each is offered only where its programs are on PATH. SCREENSHOTS names a folder for pictures.
"""

import json
import os
import pty
import re
import shutil
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress
from urllib.request import urlopen

from playwright.sync_api import Error, expect

from live import scenario
from live.driver import Stuck
from live.features.dashboard import model_got
from live.mock import CLOSING, call
from live.scenarios.all_agents import propose_plan
from support import browser
from support.sandbox import Sandbox

NTFY = shutil.which("ntfy")
TOPIC = "made-up-topic"
ONCE = re.compile(r"^(Yes(, proceed.*|, allow once)?|Allow once|Approve( once)?)$")


def in_a_browser(*agents, is_possible=True, **options):
    return scenario(*agents, **options) if is_possible and browser.PROGRAM else lambda play: play


@contextmanager
def ntfy(s):
    """Sets @claude_push_url, and gives a function that lists the pushes so far."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"127.0.0.1:{listener.getsockname()[1]}"
    exempt = "visitor-request-limit-exempt-hosts: 127.0.0.1"  # we ask it ten times a second
    s.write("ntfy.yml", f"listen-http: {address}\nlog-level: error\n{exempt}\n")
    server = subprocess.Popen([NTFY, "serve", "--config", s.home / "ntfy.yml"], env=s.env)

    def pushes():
        with urlopen(f"http://{address}/{TOPIC}/json?poll=1") as lines:
            return [json.loads(line) for line in lines]

    def answers():
        with suppress(OSError):
            return pushes() == []
        return False

    try:
        s.wait(answers, "ntfy server")
        s.tmux("set", "-g", "@claude_push_url", f"ntfy://{address}/{TOPIC}")
        yield pushes
    finally:
        server.kill()
        server.wait()


@contextmanager
def idle_terminal(s):
    """A client that shows the agent's pane, and gets no key."""
    terminal, inner = pty.openpty()
    s.tmux("set", "-g", "window-size", "manual")
    attach = ["tmux", "-u", "-S", s.socket, "attach"]
    client = subprocess.Popen(attach, env=s.env, stdin=inner, stdout=inner)
    os.close(inner)

    def drain():
        with suppress(OSError), open(terminal, "rb", buffering=0) as output:
            while output.read(1 << 16):
                pass

    threading.Thread(target=drain, daemon=True).start()
    try:
        yield
    finally:
        client.kill()
        client.wait()


@contextmanager
def phone(s):
    """A browser that has signed in."""
    Sandbox.lend_libraries(s)  # which needs only a `home`
    link = s.cli("web", "--background", "--port", "0")
    try:
        with browser.chromium() as chromium:
            page = browser.new_page(chromium, **browser.PHONE, device_scale_factor=2)
            page.goto(link)
            page.get_by_role("link", name="Log").wait_for()
            try:
                yield page
            except Error as error:
                raise Stuck(f"{error}\n{page.inner_text('body')}") from None
    finally:
        s.cli("web", "--stop")


def photograph(s, page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{s.profile.name}-{name}.png")


def choice(page, label):
    button = page.locator("#choices").get_by_role("button", name=label).first
    expect(button).to_be_enabled(timeout=30_000)
    return button


def send(page, button):
    button.tap()
    outcome = page.locator("#outcome", has_not_text="Sending").inner_text()
    assert outcome.startswith("Sent"), outcome


@in_a_browser(needs="shell", is_possible=NTFY, tmux_conf="set -g @claude_away_minutes 0.1")
def away(s):
    s.start()
    with phone(s) as page, ntfy(s) as pushes, idle_terminal(s):
        s.send("shell")
        s.expect("question", "permission")
        [push] = s.wait(pushes, "push")
        assert push["title"] == f"{s.profile.agent} needs permission", push
        assert "job.sh" not in json.dumps(push) and "token" not in push["click"], push

        page.goto("about:blank")
        page.goto(push["click"])
        page.locator("#request", has_text="sh job.sh").wait_for()
        yes = choice(page, ONCE)
        photograph(s, page, "permission")
        assert pushes() == [push]
        send(page, yes)
        s.wait_job()
        s.end_job()
        s.finish()
        page.locator(".panel:visible", has_text=f"Finished {s.tag}").wait_for()  # or its screen
        photograph(s, page, "done")

        s.tag = "plain-9"
        page.get_by_label("Next prompt").fill(f"do:{s.tag}")
        send(page, page.get_by_role("button", name="Send"))
        s.streaming()
        send(page, page.get_by_role("button", name="Interrupt"))
        s.expect("idle", "interrupted")


@in_a_browser("claude")
def away_plan(s):
    """A plan is sent back with words, from the text box."""
    s.start(*s.profile.plan_args)
    with phone(s) as page:
        s.send("plan")
        s.expect("plan", "plan")
        page.locator("a.card").tap()
        page.locator("#request", has_text="Do the thing").wait_for()
        choice(page, "Yes")
        photograph(s, page, "plan")
        feedback = "Leave the tests alone, and say what you would do about the docs. " * 2 + "\nOK?"
        page.locator("#choices textarea").fill(feedback)
        send(page, page.locator("#choices").get_by_role("button", name="Send"))
        model_got(s, feedback)
        s.finish()
        expect(page.locator("#request")).to_be_hidden()


@in_a_browser("claude")
def away_form(s):
    """Two questions, of which one takes several options, go as one answer."""

    def question(text, labels, several):
        options = [{"label": label, "description": f"About {label}"} for label in labels]
        return {
            "question": text,
            "header": "Pick",
            "options": options,
            "multiSelect": several,
        }

    questions = [question("Which colour?", ["Red", "Blue"], False)]
    questions += [question("Which sizes?", ["Small", "Medium", "Large"], True)]
    s.mock.script["form"] = [call("AskUserQuestion", {"questions": questions}), CLOSING]
    s.start()
    with phone(s) as page:
        s.send("form")
        s.expect("question", "Which colour")
        page.locator("a.card").tap()
        page.get_by_label("Your own answer").first.fill("Teal")
        for size in ("Small", "Large"):
            page.get_by_role("checkbox", name=size).check()
        photograph(s, page, "form")
        send(page, page.locator("#form").get_by_role("button", name="Send"))
        model_got(s, '"Which colour?"="Teal", "Which sizes?"="Small, Large"')
        s.finish()


@in_a_browser("grok", "kimi")
def away_plan_approved(s):
    """Grok's plan has no menu, only letters."""
    propose_plan(s)
    with phone(s) as page:
        page.locator("a.card").tap()
        send(page, choice(page, ONCE))
        s.finish()


@in_a_browser("opencode")
def away_buttons(s):
    """Its choices are side by side."""
    s.start()
    with phone(s) as page:
        s.send("shell")
        s.expect("question", "permission")
        page.locator("a.card").tap()
        send(page, choice(page, ONCE))
        s.wait_job()
        s.end_job()
        s.finish()


@in_a_browser("opencode", "kilo")
def away_own_answer(s):
    s.start()
    with phone(s) as page:
        s.send("question")
        s.expect("question", "question")
        page.locator("a.card").tap()
        page.locator("textarea:visible").fill("1 shade of green")
        send(page, page.get_by_role("button", name="Send"))
        model_got(s, "1 shade of green")
        s.finish()


@in_a_browser("aider")
def away_typed_answer(s):
    """Its question is one line, which takes a letter and Enter."""
    s.start()
    with phone(s) as page:
        s.send("command")
        s.streaming()
        s.release()
        s.expect("question", "permission")
        page.locator("a.card").tap()
        send(page, choice(page, "Yes"))
        s.wait_job()
        s.end_job()
        s.expect("done", "ready")


@in_a_browser("claude", "codex")
def away_review(s):
    """A prompt is queued at a dialog, and the work is reviewed afterwards."""
    s.write("project/job.sh", "echo more >new.txt\n")
    s.run("git", "add", "-A")
    s.start()
    with phone(s) as page:
        s.send("shell")
        s.expect("question", "permission")
        first, s.tag = s.tag, "plain-9"
        page.locator("a.card").tap()
        page.get_by_role("button", name="Queue a prompt").tap()
        page.get_by_label("Next prompt").fill(f"do:{s.tag}")
        page.get_by_role("button", name="Queue", exact=True).tap()
        page.locator("#follow-ups", has_text=s.tag).wait_for()
        send(page, choice(page, ONCE))
        s.streaming(first)
        s.release(first)
        s.finish()
        page.get_by_role("link", name="Changes", exact=True).tap()
        page.get_by_role("link", name="All turns").tap()
        page.locator(".diff .added", has_text="+more").wait_for()
        photograph(s, page, "changes")
        page.get_by_role("link", name="Turns", exact=True).tap()
        expect(page.locator(".asked")).to_contain_text([s.tag, first], timeout=30_000)
        photograph(s, page, "turns")
