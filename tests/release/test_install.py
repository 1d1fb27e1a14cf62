"""Installed outside the checkout, as a user or a packager would. This needs the package index."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import urllib.request
from http.cookiejar import CookieJar
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
from uv import find_uv_bin

from support.sandbox import ROOT
from support.waiting import wait_for

WEB = "set -g @claude_web on\nset -g @claude_web_port 0\n"


def uv(*arguments, cwd):
    """With no config, so that only the package's own ranges apply."""
    subprocess.run([find_uv_bin(), "--quiet", "--no-config", *arguments], cwd=cwd, check=True)


@pytest.fixture
def checkout(sandbox):
    """On a machine whose own Python does not work. Nothing may be downloaded after the install."""
    checkout = sandbox.copy_plugin("checkout")
    for name in ("README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, checkout)
    sandbox.program("python3", "exit 1")
    sandbox.env["PIP_NO_INDEX"] = "1"
    yield checkout
    assert not list(sandbox.home.glob(".local/share/claude-status/libraries/lock"))


@pytest.fixture
def pushes():
    """What a push service has received, and its URL."""

    class Service(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_response(200)
            self.end_headers()

    received = []
    with HTTPServer(("127.0.0.1", 0), Service) as service:
        Thread(target=service.serve_forever, args=[0.01], daemon=True).start()
        yield received, f"json://127.0.0.1:{service.server_port}"
        service.shutdown()


def page_of_the_trackers_web_view(sandbox, server, command):
    record = sandbox.state / "web.json"
    wait_for(lambda: record.exists() and record.read_text(), sandbox.log)
    port = json.loads(record.read_text())["port"]
    link = sandbox.run(command, "web", "--port", str(port), env=server.env).stdout.split()[0]
    handlers = urllib.request.HTTPCookieProcessor(CookieJar()), urllib.request.ProxyHandler({})
    with urllib.request.build_opener(*handlers).open(link) as response:
        return response.read().decode()


def test_a_wheel_in_a_venv_runs_setup_set_dash_demo_and_the_web_view(sandbox, checkout):
    venv = sandbox.folder / "venv"
    uv("build", "--out-dir", sandbox.folder, cwd=checkout)  # by way of the sdist
    uv("venv", "--python", sys.executable, venv, cwd=sandbox.folder)
    [wheel] = sandbox.folder.glob("*.whl")
    uv("pip", "install", "--python", venv, f"{wheel}[web,push]", cwd=sandbox.folder)
    shutil.rmtree(checkout)
    command = venv / "bin/claude-status"

    assert sandbox.run(command, "setup", "tmux", "gemini", "--yes").returncode == 0
    assert "scripts/hook" in (sandbox.home / ".gemini/settings.json").read_text()
    server = sandbox.tmux(f"{WEB}source-file ~/.tmux.conf\nset -g prefix C-t", load=False)
    assert f"<code>{command} web</code>" in page_of_the_trackers_web_view(sandbox, server, command)
    screen = server.attach()
    screen.type(
        f"{command} set question --detail 'from a script'; {command} dash; {command} demo\n"
    )
    screen.wait_for_badges(home="question")
    screen.wait_for_text("(?s)home.*script.*from a script")
    screen.keys("Escape")
    screen.wait_for_text("api ❓.*web ✅")
    screen.press("d")
    screen.wait_for_text("detached")


def test_from_git_with_libraries_that_only_a_wrapper_knows(sandbox, checkout, pushes):
    """As Nix installs a program. tmux starts it, and the user has never run the wrapper."""
    git = ["git", "-C", checkout, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init"], ["config", "core.compression", "0"], ["add", "."], ["commit", "-mx"]):
        assert sandbox.run(*git, *words).returncode == 0
    prefix, python = sandbox.folder / "store", os.path.realpath(sys.executable)
    install = ["pip", "install", "--python", python, "--no-deps", "--prefix", prefix]
    uv(*install, f"git+file://{checkout}", cwd=sandbox.folder)
    shutil.rmtree(checkout)
    [package] = prefix.rglob("claude_status")
    command = prefix / "bin/claude-status"
    wrapped = command.rename(prefix / "bin/.wrapped")
    folders = shlex.quote(f"{package.parent}:{sysconfig.get_path('purelib')}")
    sandbox.program("wrapper", f'PYTHONPATH={folders} exec {wrapped} "$@"').rename(command)

    received, url = pushes
    away = f"set -g @claude_push_url {url}\n"
    server = sandbox.tmux(f"{WEB}{away}run {package}/plugin/claude-status.tmux", load=False)
    assert "<title>" in page_of_the_trackers_web_view(sandbox, server, command)
    pane = server.window("api")
    sandbox.run(command, "set", "question", "--pane", pane, "--detail", "Ship it?", env=server.env)
    assert server.state(pane) == "question"
    assert "api" in wait_for(lambda: received, sandbox.log)[0]
