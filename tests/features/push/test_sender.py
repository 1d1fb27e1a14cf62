"""Pushes, through the real Apprise to a service on loopback that answers as ntfy does."""

import io
import logging
import os
import re
import sys

import pytest
from apprise import NotifyBase
from apprise.plugins import discord, slack

from claude_status.features.push import sender, services
from claude_status.system import push_job
from claude_status.system.push_job import Job
from support.push_service import SECRET, PushService

SLACK = "slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ"
DISCORD = f"discord://{'1' * 24}/{'t' * 64}"
LINK = "https://my_desk.example.test/#agent=1"
UNRULY = "@everyone __init__ <@12> [a](http://b) <!channel>"
ESCAPED = "@\u200beveryone " + r"\_\_init\_\_ \<@12\> \[a\](http\://b) \<!channel\>"


@pytest.fixture
def service(monkeypatch):
    """It also gets what is meant for Slack and Discord."""
    service = PushService()
    monkeypatch.setattr(slack.NotifySlack, "webhook_url", f"http://{service.address}")
    monkeypatch.setattr(discord.NotifyDiscord, "notify_url", f"http://{service.address}")
    yield service
    service.close()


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


@pytest.mark.parametrize("query", ["", "?blocks=yes"])
def test_slack_gets_the_words_where_its_banner_looks(send, service, query):
    assert send(Job(SLACK + query, "claude asks", "<!channel> a&b", LINK)) == ""
    [push] = service.pushes
    assert push["text"].splitlines() == ["claude asks", "&lt;!channel&gt; a&amp;b", LINK]
    assert (push["mrkdwn"], "attachments" in push) == (False, bool(query))


def test_discord_reads_no_markup_and_mentions_nobody(send, service):
    assert send(Job(DISCORD, "claude asks", UNRULY, LINK)) == ""
    assert send(Job(f"{DISCORD}?format=markdown", "claude asks", UNRULY, LINK)) == ""
    plain, embedded = service.pushes
    assert plain["content"].splitlines() == ["claude asks", ESCAPED, LINK]
    assert (embedded["content"], embedded["embeds"][0]["title"]) == ("", "claude asks")
    assert plain["allowed_mentions"] == embedded["allowed_mentions"] == {"parse": []}


def test_discord_still_mentions_whom_the_url_names(send, service):
    assert send(Job(f"{DISCORD}?ping=<@345>", "claude asks", UNRULY)) == ""
    [push] = service.pushes
    assert push["content"].endswith("<@345>")
    assert push["allowed_mentions"] == {"parse": [], "users": ["345"], "roles": []}


@pytest.mark.parametrize("url", [SLACK, DISCORD, f"{DISCORD}?format=markdown"])
@pytest.mark.parametrize("lost", ["_send", "use_blocks", "ping_payload", "template"])
def test_a_push_mentions_nobody_if_apprise_loses_a_member(send, service, monkeypatch, url, lost):
    def get(self, name):
        if name == lost and sys._getframe(1).f_globals is vars(services):
            raise AttributeError(name)
        return object.__getattribute__(self, name)

    monkeypatch.setattr(NotifyBase, "__getattribute__", get)
    assert send(Job(url, "claude asks", UNRULY, LINK)) == ""
    [push] = map(str, service.pushes)
    assert "claude asks" in push
    assert not re.search("<!channel>" if url == SLACK else "@everyone|<@12>", push)


def test_mattermost_reads_no_markup_either(send, service):
    assert send(Job(f"mmost://{service.address}/{'a' * 26}", "claude asks", UNRULY, LINK)) == ""
    assert service.pushes[0]["text"].splitlines() == ["claude asks", ESCAPED, LINK]


@pytest.mark.parametrize("rest", ["", "/", "/my.topic", "/" + "a" * 65, "/é", "/docs"])
@pytest.mark.parametrize("host", ["127.0.0.1:1", "localhost:1"])
def test_an_ntfy_topic_that_can_never_work_fails_the_check(send, host, rest):
    assert "topic" in send(Job(f"ntfy://{host}{rest}"))
    assert send(Job(f"ntfy://{host}/{'a' * 64}")) == ""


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
