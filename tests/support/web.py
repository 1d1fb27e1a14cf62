"""The web view of a sandbox's tracker, started as a user starts it."""

import http.client
from urllib.parse import urlsplit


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

    def stop(self):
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
