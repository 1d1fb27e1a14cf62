"""A scripted model API on loopback.

The newest `do:TAG` in a user message picks a script (the tag `shell-2` picks `shell`), and the
number of model turns since then picks the reply. Nothing is timed: the closing text streams
`tick TAG` until the scenario releases the tag, then ends with `Finished TAG`.
"""

import contextlib
import itertools
import json
import random
import re
import select
import string
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TAG = re.compile(r"\bdo:([a-z_]+(?:-\d+)?)")
# Varied, because an agent may take a repeating answer for a model stuck in a loop.
FILLER = " ".join("".join(random.Random(n).sample(string.ascii_lowercase, 6)) for n in range(800))


@dataclass
class Reply:
    text: str = ""
    calls: tuple = ()  # (tool, arguments) pairs; arguments may be a function of the request
    held: bool = False  # until its tag is released
    silent: bool = False  # no ticks while it is held
    pings: bool = False  # while it is held, the stream carries empty pieces
    tokens: int = 100  # the context size to report
    status: int = 200  # an HTTP error, until the tag `outage` is released
    headers: tuple = ()  # (name, value) pairs for that error
    error: tuple = ()  # (name, value) pairs for its body


@dataclass
class Exchange:
    """One request, and what has become of its reply."""

    tag: str
    fate: str = "open"  # then "sent", "refused" (an HTTP error) or "dropped" (the agent hung up)
    status: int = 200
    came_at: float = field(default_factory=time.time)


def call(tool, arguments, **options):
    return Reply(calls=((tool, arguments),), **options)


CLOSING = Reply("Finished {tag}.", held=True)
SUMMARY = Reply(f"<summary>Mock summary. {FILLER[:900]}</summary>", held=True)
TITLE = Reply('{"title": "Mock title"}')
AFTERWORD = Reply("Nothing more to add.")
TICK = 0.5
GLANCE = 0.1  # how soon a held reply notices that the agent has hung up
SCRIPT = {
    "plain": [CLOSING],
    "child": [CLOSING],
    "summary": [SUMMARY],
    "silent": [Reply("Finished {tag}.", held=True, silent=True)],
    "big": [Reply(FILLER + "\n\nFinished {tag}.", held=True, tokens=3000)],
    "fatal": [Reply(status=400)],
    "flaky": [Reply("Finished {tag}.", held=True, status=500)],
}


class Mock(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self, profile):
        super().__init__(("127.0.0.1", 0), Handler)
        self.profile = profile
        self.script = {**SCRIPT, **{word: [*r, CLOSING] for word, r in profile.tools.items()}}
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []  # (tag, body), oldest first
        self.exchanges = []  # likewise
        self.ids = itertools.count(1)
        self._gates = {}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def gate(self, tag):
        return self._gates.setdefault(tag, threading.Event())

    def hold_again(self, tag):
        """Hold the tag's later replies, though it was released."""
        if self.gate(tag).is_set():
            del self._gates[tag]

    def asked(self, tag):
        return sum(seen == tag for seen, _ in self.requests)

    def close(self):
        for gate in list(self._gates.values()):
            gate.set()
        self.shutdown()
        self.server_close()

    def choose(self, request):
        """Return the tag and the reply."""
        turns = self.profile.wire.turns(request)
        prompts = [text for role, text in turns if role == "user"]
        if prompts and re.search(self.profile.summary_prompt, prompts[-1]):
            return "summary", self.script["summary"][0]
        if self.profile.wire.is_aside(request):
            return "title", TITLE
        step = 0
        for role, text in reversed(turns):
            step += role == "model"
            if role == "user" and (tags := TAG.findall(text)):
                replies = self.script[tags[-1].split("-")[0]]
                if step < len(replies):
                    return tags[-1], replies[step]
                break
        return "afterword", AFTERWORD


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_GET(self):
        if self.path.endswith("/models"):
            self.send_json({"object": "list", "data": [{"id": "mock", "object": "model"}]})
        else:
            self.send_json({}, 404)

    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with contextlib.suppress(ConnectionError):
            self.answer(self.server.profile.wire)

    def answer(self, wire):
        if re.search("count_?tokens", self.path, re.IGNORECASE):
            return self.send_json({"input_tokens": 100, "totalTokens": 100})
        if not re.search(wire.PATH, self.path):
            return self.send_json({}, 404)
        tag, reply = self.server.choose(self.body)
        gate = self.server.gate(tag)
        exchange = Exchange(tag)
        self.server.requests.append((tag, self.body))
        self.server.exchanges.append(exchange)
        if reply.status != 200 and not self.server.gate("outage").is_set():
            exchange.status, exchange.fate = reply.status, "refused"
            error = {"code": reply.status, "message": f"mock failure {reply.status}"}
            error["type"] = "invalid_request_error" if reply.status == 400 else "api_error"
            error.update(reply.error)
            return self.send_json({"type": "error", "error": error}, reply.status, reply.headers)

        def pieces():
            for glance in itertools.count() if reply.held else ():
                if self.has_hung_up():
                    raise ConnectionAbortedError
                if gate.is_set():
                    break
                tick, rest = divmod(glance, round(TICK / GLANCE))
                if not rest and not reply.silent:
                    yield f"tick {tag} {tick}\n\n"
                elif not rest and reply.pings:
                    yield ""
                gate.wait(GLANCE)
            if reply.text:
                yield reply.text.replace("{tag}", tag)

        calls = [
            (self.new_id("call"), tool, given(self.body) if callable(given) else given)
            for tool, given in reply.calls
        ]
        try:
            speaks = reply.text or reply.held or not calls
            wire.answer(self, pieces() if speaks else None, calls, reply.tokens)
        except ConnectionError:  # an interrupted agent hangs up
            exchange.fate = "dropped"
        else:
            exchange.fate = "sent"
        return None

    def has_hung_up(self):
        """The request has been read whole, so all that can still arrive is the end."""
        return bool(select.select([self.connection], [], [], 0)[0])

    def new_id(self, kind):
        return f"{kind}_{next(self.server.ids):04}"

    def send_json(self, value, status=200, headers=()):
        data = json.dumps(value).encode()
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def start_stream(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()

    def send_event(self, data, name=""):
        text = data if isinstance(data, str) else json.dumps(data)
        self.wfile.write(((f"event: {name}\n" if name else "") + f"data: {text}\n\n").encode())
