"""Pushes, through the real Apprise to a service on loopback that answers as ntfy does."""

import json
import os
import shlex
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support.waiting import wait_equal, wait_for

SECRET = "s3cret-topic"


class Service:
    def __init__(self):
        self.tries, self.pushes = [], []
        self.is_down = False
        self.may_answer = threading.Event()
        self.may_answer.set()
        service = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                push = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                push["click"] = self.headers["X-Click"]
                status = 503 if service.is_down else 200
                service.tries.append(push)
                service.pushes += [push] * (status == 200)
                service.may_answer.wait()
                self.send_response(status)
                self.end_headers()

            def log_message(self, *arguments):
                pass

        self.http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"ntfy://127.0.0.1:{self.http.server_port}/{SECRET}?rto=25"
        threading.Thread(target=self.http.serve_forever, daemon=True).start()

    def wait(self, count):
        wait_for(lambda: len(self.pushes) >= count, lambda: self.tries, timeout=60)
        assert len(self.pushes) == count
        return self.pushes[-1]


@pytest.fixture
def service(server):
    """No client is attached, so the user is away."""
    server.sandbox.lend_libraries()
    service = Service()
    server("set", "-g", "@claude_push_url", service.url)
    server.settle()
    yield service
    service.may_answer.set()
    service.http.shutdown()


def test_a_push_says_who_and_why_and_links_to_the_agent(server, service):
    server("set", "-g", "@claude_web_url", "https://desk.example.test")
    server.agent("api").prompt().ask("make deploy")
    push = service.wait(1)
    assert (push["title"], "api" in push["message"]) == ("claude needs permission", True)
    assert "make deploy" not in json.dumps(push)
    assert push["click"].startswith("https://desk.example.test/#agent=")
    assert push["message"].endswith(push["click"]) and "token" not in push["click"]

    server("set", "-g", "@claude_push_detail", "on")
    server.agent("web").prompt().ask("make <b>it</b>")
    assert "make <b>it</b>" in service.wait(2)["message"]


def test_nothing_is_pushed_until_the_user_is_away(server, screen, service):
    early = server.agent("early").reach("question")
    screen.wait_for_text("claude needs permission")
    early.finish().prompt().wait("running")
    server.agent("api").reach("plan")
    screen.wait_for_text("has a plan")
    server("detach-client", "-t", screen.name)
    assert service.wait(1)["title"] == "claude has a plan to approve"


def test_after_an_outage_one_push_has_the_waits_that_are_left(server, service):
    agents = [server.agent(name) for name in ("answered", "api", "web")]
    service.is_down = True
    service.may_answer.clear()
    agents[0].reach("question")
    wait_for(lambda: service.tries, timeout=60)
    agents[1].reach("question"), agents[2].reach("done")
    agents[0].finish().prompt().wait("running")  # so the tracker works on while a sender waits
    service.may_answer.set()
    wait_for(lambda: service.tries[-1]["title"] == "2 agents need you", timeout=60)
    service.is_down = False
    assert "answered" not in service.wait(1)["message"]


def test_a_service_that_is_down_repeats_nothing_on_another(server, service):
    down = Service()
    down.is_down = True
    server("set", "-g", "@claude_push_url", f"{down.url}, {service.url}")
    server.agent("api").reach("done")
    wait_equal(lambda: len(down.tries), 2, timeout=60)
    assert len(service.tries) == 1
    down.http.shutdown()


def test_doctor_sends_a_test_and_the_url_shows_nowhere(server, service):
    service.may_answer.clear()
    server.agent("api").reach("question")
    service.wait(1)
    processes = server.sandbox.run("ps", "-Aww", "-o", "args=").stdout
    assert "--push" in processes
    service.may_answer.set()

    sent = server.cli("doctor", "--test-alert", check=False).stdout
    assert "sent a test to @claude_push_url" in sent
    assert service.wait(2)["title"] == "claude-status test alert"
    service.is_down = True
    refused = server.cli("doctor", "--test-alert", "--json", check=False).stdout
    assert "refused it" in refused
    files = [file.read_text() for file in server.sandbox.state.iterdir() if file.is_file()]
    assert SECRET not in "".join([processes, sent, refused, *files])


def test_a_wrong_url_is_reported_when_it_is_set(server, screen, service):
    server("set", "-g", "@claude_push_url", f"nfty://{SECRET}")
    screen.wait_for_text("Push to @claude_push_url: Apprise does not understand")
    assert SECRET not in screen.text() + server.sandbox.log()


def test_missing_libraries_are_reported_when_the_url_is_set(sandbox):
    """This Python has no Apprise, and a file is in the way of its environment."""
    sandbox.program("python3", f'exec {shlex.quote(os.path.realpath(sys.executable))} "$@"')
    (sandbox.home / ".local/share/claude-status").mkdir(parents=True)
    (sandbox.home / ".local/share/claude-status/libraries").touch()
    server = sandbox.tmux()
    screen = server.attach()
    server("set", "-g", "@claude_push_url", f"ntfy://127.0.0.1:1/{SECRET}")
    screen.wait_for_text("Push to @claude_push_url: cannot install")
