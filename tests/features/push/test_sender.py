"""Pushes, through the real Apprise to a service on loopback that answers as ntfy does."""

import io
import json
import logging
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from claude_status.features.push import sender
from claude_status.system import push_job
from claude_status.system.push_job import Job
from support.waiting import wait_for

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
        threading.Thread(target=self.http.serve_forever, args=[0.02], daemon=True).start()

    def wait(self, count):
        wait_for(lambda: len(self.pushes) >= count, lambda: self.tries, timeout=60)
        assert len(self.pushes) == count
        return self.pushes[-1]


@pytest.fixture
def service():
    service = Service()
    yield service
    service.may_answer.set()
    service.http.shutdown()
    service.http.server_close()


@pytest.fixture
def send(monkeypatch, tmp_path, capsys):
    """Runs the sender in this process, and returns the problem that it reports."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def run(job):
        monkeypatch.setattr(sys, "stdin", io.BytesIO(job.encode()))
        return push_job.problem(sender.main(), capsys.readouterr().out)

    yield run
    logging.disable(logging.NOTSET)


def test_the_text_stays_text_and_a_tap_opens_the_link(send, service):
    link = "https://desk.example.test/#agent=1"
    assert send(Job(service.url, "claude asks", "make <b>it</b>", link)) == ""
    [push] = service.pushes
    assert (push["title"], push["click"]) == ("claude asks", link)
    assert push["message"].splitlines() == ["make <b>it</b>", link]


def test_a_refusal_and_a_wrong_url_are_told_without_the_url(send, service):
    service.is_down = True
    assert send(Job(service.url, "claude asks")) == "the service did not answer, or refused it"
    assert send(Job(f"nfty://{SECRET}")) == "Apprise does not understand the URL"


def test_missing_libraries_are_told(sandbox, service):
    """This Python has no Apprise, and a file is in the way of its environment."""
    (sandbox.home / ".local/share/claude-status").mkdir(parents=True)
    (sandbox.home / ".local/share/claude-status/libraries").touch()
    argv = os.path.realpath(sys.executable), *push_job.ARGV[1:]
    ended = sandbox.run(*argv, input=Job(service.url).encode().decode())
    assert push_job.problem(ended.returncode, ended.stdout).startswith("cannot install")


def test_the_tracker_and_doctor_push_and_the_url_shows_nowhere(sandbox, server, service):
    sandbox.lend_libraries()
    server("set", "-g", "@claude_push_url", service.url)
    service.may_answer.clear()
    server.agent("api").reach("question")
    assert service.wait(1)["title"] == "claude needs permission"
    processes = sandbox.run("ps", "-Aww", "-o", "args=").stdout
    assert "--push" in processes
    service.may_answer.set()

    sent = server.cli("doctor", "--test-alert", check=False).stdout
    assert "sent a test to @claude_push_url" in sent
    assert service.wait(2)["title"] == "claude-status test alert"
    service.is_down = True
    refused = server.cli("doctor", "--test-alert", "--json", check=False).stdout
    assert "refused it" in refused
    files = [file.read_text() for file in sandbox.state.iterdir() if file.is_file()]
    assert SECRET not in "".join([processes, sent, refused, *files])
