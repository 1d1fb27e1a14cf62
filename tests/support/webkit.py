"""WebKitGTK through its WebDriver, behind as much of Playwright's interface as our tests use.

Playwright drives only a WebKit of its own, which no distribution packages. This one has a mouse
for a finger, and one tab.
"""

import http.client
import json
import os
import re
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from types import SimpleNamespace

from support.waiting import DEADLINE, wait_for

_KEYS = {"Enter": "\ue007", "Tab": "\ue004", "Escape": "\ue00c"}
_ROLES = {"link": "a[href]", "heading": "h1, h2", "alert": "[role=alert]", "button": "button"}
_FIND = r"""steps => {
    const shows = e => e.checkVisibility({ visibilityProperty: true }) && e.offsetHeight > 0;
    const has = (text, part) => text.toLowerCase().includes(part.toLowerCase());
    let found = [document];
    for (const { css, text = "", name, exact, nth } of steps) {
        if (!css) { found = [found.at(nth)].filter(Boolean); continue; }
        found = found.flatMap(e => [...e.querySelectorAll(css)]);
        found = found.filter(e => has(e.textContent, text));
        if (name === undefined) continue;
        const nameOf = e => (e.ariaLabel ?? e.textContent).trim();
        found = found.filter(e => shows(e) && (exact ? nameOf(e) === name : has(nameOf(e), name)));
    }
    return found.map(e => ({
        node: e, text: e.textContent, value: e.value, visible: shows(e),
        enabled: !e.matches(":disabled"), focused: e === document.activeElement,
    }));
}"""
_AIM = """e => {
    e.scrollIntoView({ block: "nearest" });
    const box = e.getBoundingClientRect();
    const x = Math.round(box.x + box.width / 2), y = Math.round(box.y + box.height / 2);
    return e.contains(document.elementFromPoint(x, y)) && [x, y];
}"""
# The window cannot be as narrow as a phone.
_PREPARE = """width => {
    if (document.body) document.body.style.maxWidth = `${width}px`;
    window.faults ??= [];
    onerror = message => { faults.push(message); };
    onunhandledrejection = event => { faults.push(String(event.reason)); };
}"""


@contextmanager
def webkit():
    """Yields a page, on a display and in a home of its own."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    with tempfile.TemporaryDirectory() as home:
        command = ["xvfb-run", "-a", "WebKitWebDriver", f"--port={port}"]
        env = {"PATH": os.environ["PATH"], "HOME": home}
        driver = subprocess.Popen(command, env=env, start_new_session=True)
        try:
            page = Page(port)
            yield page
            page.ask("", method="DELETE")
        finally:
            os.killpg(driver.pid, signal.SIGTERM)
            driver.wait()


class Page:
    def __init__(self, port):
        self._port, self._session, self._width = port, "", 360
        self.keyboard = SimpleNamespace(press=self._press)
        self.mouse = SimpleNamespace(
            move=lambda x, y: self._act("pointer", _move(x, y)),
            down=lambda: self._act("pointer", _DOWN),
            up=lambda: self._act("pointer", _UP),
            click=lambda x, y: self._act("pointer", _move(x, y), _DOWN, _UP),
        )
        self._session = "/" + wait_for(self._start)["sessionId"]

    def _start(self):
        with suppress(ConnectionRefusedError):
            return self.ask("", capabilities={})

    def ask(self, path, method="POST", **body):
        connection = http.client.HTTPConnection("127.0.0.1", self._port, timeout=DEADLINE * 2)
        sent = json.dumps(body) if method == "POST" else None
        connection.request(method, f"/session{self._session}{path}", sent)
        response = connection.getresponse()
        value = json.load(response)["value"]
        connection.close()
        assert response.status == 200, value
        return value

    def _act(self, kind, *actions):
        self.ask("/actions", actions=[{"type": kind, "id": kind, "actions": actions}])

    def _press(self, key):
        value = _KEYS.get(key, key)
        self._act("key", {"type": "keyDown", "value": value}, {"type": "keyUp", "value": value})

    def evaluate(self, script, *arguments):
        code = f"const it = ({script}); return typeof it === 'function' ? it(...arguments) : it"
        return self.ask("/execute/sync", script=code, args=arguments)

    def _go(self, path, **body):
        self.ask(path, **body)
        self.evaluate(_PREPARE, self._width)

    def goto(self, url):
        self._go("/url", url=url)

    def reload(self):
        self._go("/refresh")

    def go_back(self):
        self.evaluate("history.back()")

    def set_viewport_size(self, size):
        self._width = size["width"]
        self._go("/window/rect", **size)

    @property
    def url(self):
        return self.ask("/url", "GET")

    def content(self):
        return self.evaluate("document.documentElement.outerHTML")

    def __getattr__(self, name):
        return getattr(Locator(self, ()), name)


class Locator:
    def __init__(self, page, steps):
        self.page, self._steps = page, steps

    def _then(self, **step):
        return Locator(self.page, (*self._steps, step))

    def locator(self, css, has_text=""):
        return self._then(css=css, text=has_text)

    def get_by_role(self, role, name="", exact=False):
        return self._then(css=_ROLES[role], name=name, exact=exact)

    def get_by_label(self, name):
        return self._then(css="input, textarea", name=name)

    def nth(self, index):
        return self._then(nth=index)

    first = property(lambda self: self.nth(0))
    last = property(lambda self: self.nth(-1))

    def states(self):
        return self.page.evaluate(
            f"steps => ({_FIND})(steps).map(({{ node, ...rest }}) => rest)", self._steps
        )

    def count(self):
        return len(self.states())

    def evaluate(self, script, argument=None):
        wait_for(lambda: self.count() == 1, lambda: f"{self._steps} is {self.states()}")
        code = f"(steps, argument) => ({script})(({_FIND})(steps)[0].node, argument)"
        return self.page.evaluate(code, self._steps, argument)

    def get_attribute(self, name):
        return self.evaluate("(e, name) => e.getAttribute(name)", name)

    def inner_text(self):
        return self.evaluate("e => e.innerText")

    def bounding_box(self):
        return self.evaluate("e => e.getBoundingClientRect().toJSON()")

    def tap(self, trial=False):
        Expectation(self).to_be_visible()
        Expectation(self).to_be_enabled()
        point = wait_for(lambda: self.evaluate(_AIM), lambda: f"{self._steps} takes no tap")
        if not trial:
            self.page.mouse.click(*point)

    def fill(self, text):
        Expectation(self).to_be_enabled()
        typed = "e.dispatchEvent(new Event('input', { bubbles: true }))"
        self.evaluate(f"(e, text) => {{ e.focus(); e.value = text; {typed}; }}", text)


class Expectation:
    def __init__(self, subject):
        self._subject = subject

    def _that(self, member, holds):
        def read():
            return [state.get(member) for state in self._subject.states()]

        wait_for(lambda: holds(read()), lambda: f"{member}: {read()!r}")

    def to_have_title(self, title):
        wait_for(lambda: self._subject.evaluate("document.title") == title)

    def to_have_text(self, wanted):
        self._that("text", lambda texts: _fit(texts, wanted, whole=True))

    def not_to_have_text(self, wanted):
        self._that("text", lambda texts: texts and not _fit(texts, wanted, whole=True))

    def to_contain_text(self, wanted):
        self._that("text", lambda texts: _fit(texts, wanted, whole=False))

    def to_have_count(self, count):
        self._that("text", lambda texts: len(texts) == count)

    def to_have_value(self, value):
        self._that("value", lambda values: values == [value])

    def to_be_visible(self):
        self._that("visible", lambda values: values == [True])

    def to_be_hidden(self):
        self._that("visible", lambda values: not any(values))

    def to_be_enabled(self):
        self._that("enabled", lambda values: values == [True])

    def to_be_disabled(self):
        self._that("enabled", lambda values: values == [False])

    def to_be_focused(self):
        self._that("focused", lambda values: values == [True])


_DOWN, _UP = {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}


def _move(x, y):
    return {"type": "pointerMove", "x": round(x), "y": round(y)}


def _fit(texts, wanted, whole):
    """As in Playwright, a list of parts may skip some of the texts."""

    def fits(text, one):
        if isinstance(one, re.Pattern):
            return one.search(text)
        text, one = " ".join(text.split()), " ".join(one.split())
        return text == one if whole else one in text

    if isinstance(wanted, list) and not whole:
        rest = iter(texts)
        return all(any(fits(text, one) for text in rest) for one in wanted)
    wanted = wanted if isinstance(wanted, list) else [wanted]
    return len(texts) == len(wanted) and all(map(fits, texts, wanted))
