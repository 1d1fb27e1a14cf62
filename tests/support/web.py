"""The web view of a sandbox's tracker, started as a user starts it."""

import http.client
import json
import socket
from contextlib import suppress
from urllib.parse import urlsplit

from support.sandbox import is_running
from support.waiting import wait_for


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class WebView:
    def __init__(self, server):
        self.server = server
        self.port = 0
        server.sandbox.lend_libraries()

    def start(self, *flags):
        """On the same port as before, if it has run."""
        printed = self.server.cli("web", "--background", "--port", self.port, *flags).stdout
        self.links = printed.split()
        self.port = urlsplit(self.links[0]).port
        self.url = f"http://127.0.0.1:{self.port}"
        return self

    def keep(self, mode="on"):
        """Has the tracker keep it up, with a stand-in for the program that holds off sleep."""
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._holds = self.server.sandbox.folder / "holds"
        self._holds.write_text("")
        hold = f"case $* in *cat) echo $$ >>{self._holds}; exec cat ;; esac"
        for name in ("caffeinate", "systemd-inhibit"):
            self.server.sandbox.program(name, hold)
        self.server("set", "-g", "@claude_web_port", self.port)
        self.server("set", "-g", "@claude_web", mode)
        wait_for(self.is_up, self.server.sandbox.log)
        self.links = self.server.cli("web").stdout.split()
        return self

    def holds(self):
        """The pids of the stand-ins that keep the machine awake now."""
        return list(filter(is_running, self._holds.read_text().split()))

    def is_up(self):
        with suppress(OSError):
            return self.get("/").status == 401
        return False

    def pid(self):
        return json.loads((self.server.sandbox.state / "web.json").read_text())["pid"]

    def stop(self):
        if self.server.sandbox.folder.exists():  # or it has ended with its sandbox
            self.server.sandbox.cli("web", "--stop", check=False)

    def get(self, path, method="GET", body=None, **headers):
        """The response, with its `text`. It follows no redirect."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=20)
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        response.text = response.read().decode(errors="replace")
        connection.close()
        return response

    def sign_in(self, link=0, **headers):
        """Returns the cookie and the key."""
        response = self.get(f"/?{urlsplit(self.links[link]).query}", **headers)
        assert response.status == 303, response.text
        key = response.headers["Location"].partition("#key=")[2]
        return response.headers["Set-Cookie"].partition(";")[0], key
