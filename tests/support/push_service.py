"""A push service on loopback. It takes JSON at any path, and answers as ntfy and Slack do."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.waiting import wait_for

SECRET = "s3cret-topic"


class PushService:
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
                self.wfile.write(b"ok")

            def log_message(self, *arguments):
                pass

        self.http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.address = f"127.0.0.1:{self.http.server_port}"
        self.url = f"ntfy://{self.address}/{SECRET}?rto=25"
        threading.Thread(target=self.http.serve_forever, args=[0.02], daemon=True).start()

    def wait(self, count):
        wait_for(lambda: len(self.pushes) >= count, lambda: self.tries, timeout=60)
        assert len(self.pushes) == count
        return self.pushes[-1]

    def close(self):
        self.may_answer.set()
        self.http.shutdown()
        self.http.server_close()
