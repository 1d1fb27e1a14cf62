"""Every screen, with a real tmux behind it: readable in large text, and accepted by axe-core.

axe-core is not ours to commit. `AXE` names its axe.min.js, and without that it does not run.
"""

import os
from pathlib import Path

import pytest

from support.browser import DESKTOP, IS_WEBKIT, PHONE, button, expect, open_agent
from support.drawing_claude import DrawingClaude
from support.worked import worked

SAID = """## Result

**1 of 2 tests** still fails in `tests/test_config.py`, see [the run](https://ci.example.test/1).

1. Moved the defaults
2. ~~Renamed~~ kept the option

| File | Passed | Remark |
|---|--:|---|
| config.py | 12 | Nothing more to do here |

```python
print(2**8 + 3**2)
```

> Shall I go on?"""
OPTIONS = [{"label": "Postgres", "description": "Needs a server"}, {"label": "SQLite"}]
QUESTIONS = [{"question": "Which database?", "header": "Storage", "options": OPTIONS}]
# Gives short words that are broken over lines, text that is printed over other text, and overflow.
UNREADABLE = r"""() => {
    const faults = [], boxes = [], range = document.createRange();
    const isClipped = (e, box) => {
        if (e.matches("nav, #pane, body")) return false;
        const { top, bottom, right } = e.getBoundingClientRect();
        const isOutside = box.top < top - 4 || box.bottom > bottom + 4 || box.right > right + 1;
        const clips = getComputedStyle(e).overflow !== "visible";
        return (clips && isOutside) || isClipped(e.parentElement, box);
    };
    const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
        const node = texts.currentNode, parent = node.parentElement;
        if (!parent.checkVisibility({ visibilityProperty: true })) continue;
        if (parent.closest(".spoken, #outcome, details:not([open]) > :not(summary)")) continue;
        for (const { 0: word, index } of node.data.matchAll(/(?<!\S)[\w.,:]{1,10}(?!\S)/g)) {
            range.setStart(node, index);
            range.setEnd(node, index + word.length);
            const [box, ...more] = [...range.getClientRects()].filter(each => each.width);
            if (!box || isClipped(parent, box)) continue;
            if (more.some(each => each.top > box.top + 2)) faults.push(`${word} is broken`);
            const under = boxes.find(({ box: other }) =>
                Math.min(box.right, other.right) - Math.max(box.left, other.left) > 2 &&
                Math.min(box.bottom, other.bottom) - Math.max(box.top, other.top) > box.height / 3);
            if (under) faults.push(`${word} is over ${under.word}`);
            boxes.push({ word, box });
        }
    }
    for (const each of document.querySelectorAll("main, nav, #pane")) {
        if (each.scrollWidth > each.clientWidth) faults.push(`${each.id || "main"} overflows`);
    }
    return boxes.length ? faults : ["no text was found"];
}"""
VIOLATIONS = """async options => (await axe.run({ ...options, resultTypes: ["violations"] }))
    .violations
    .map(({ id, nodes }) => `${id}: ${nodes.map(node => node.target).join(", ")}`)"""

RULES = {"light": {}, "dark": {"runOnly": ["color-contrast"]}}  # the themes differ only in colours


def screens(server, view, phone):
    """Yields the page at each screen, with the screen's name."""
    page = phone()
    yield page, "empty"

    worked(server, "Tidy the config", SAID)
    DrawingClaude.start(server, "command").ask("rm -rf build && make deploy")
    edit = {"file_path": "config.py", "old_string": "PORT = 1", "new_string": "PORT = 2"}
    DrawingClaude.start(server, "edit").request("Edit", edit)
    DrawingClaude.start(server, "plan").request("ExitPlanMode", {"plan": SAID})
    DrawingClaude.start(server, "form").request("AskUserQuestion", {"questions": QUESTIONS})
    busy = DrawingClaude.start(server, "busy").work()
    server.cli("send", "--queue", "--pane", busy.pane, "Then update the changelog")
    server.cli("mute", "30m")
    expect(page.locator("#notes")).to_contain_text("muted")
    expect(page.locator("a.changes:not([hidden])")).to_be_visible()
    yield page, "board"

    parts = {"command": "#choices", "edit": "#request .diff", "plan": "#request table"}
    parts |= {"form": "#form", "busy": "#follow-ups", "Tidy the config": "#message table"}
    for name, part in parts.items():
        page.evaluate("location.hash = ''")
        page.locator("nav .name", has_text=name).evaluate("e => e.parentNode.click()")
        expect(page.locator(part)).to_be_visible()
        expect(button(page, "Show in tmux")).to_be_enabled()
        yield page, name
    for name, part in (("Changes", ".file"), ("Turns", ".turn table")):
        page.get_by_role("link", name=name, exact=True).tap()
        expect(page.locator(part)).to_be_visible()
        yield page, name

    page.evaluate("location.hash = '#log'")
    expect(page.locator("#entries")).to_contain_text("finished")
    yield page, "log"
    page.evaluate("location.hash = ''")
    view.stop()
    expect(page.locator("#stale")).to_be_visible()
    yield page, "offline"
    view.start("--read-only")
    expect(page.locator("#read-only")).to_be_visible()
    expect(open_agent(page, "command").locator("#request")).to_be_visible()
    yield page, "read-only"
    server.cli("web", "--revoke")
    server.cli("mute", "off")
    server.cli("send", "--withdraw", "--pane", busy.pane)
    expect(page.locator("#sign-in")).to_be_visible()
    yield page, "revoked"
    page.reload()
    yield page, "sign-in"


def test_every_screen_is_readable_in_large_text(server, own_view, phone):
    faults = {}
    for page, name in screens(server, own_view, phone):
        page.evaluate("document.documentElement.style.fontSize = '200%'")
        for width in (320, 390):
            page.set_viewport_size({"width": width, "height": 740})
            faults[name, width] = page.evaluate(UNREADABLE)
        page.evaluate("document.documentElement.style.fontSize = ''")
    assert {where: found for where, found in faults.items() if found} == {}


@pytest.mark.skipif(IS_WEBKIT or not os.environ.get("AXE"), reason="needs axe-core, and Chromium")
def test_axe_accepts_every_screen_in_both_themes(server, own_view, phone):
    axe, faults = Path(os.environ["AXE"]).read_text(), {}
    for page, name in screens(server, own_view, phone):
        if not page.evaluate("'axe' in window"):
            page.evaluate(axe)
        for theme, device in (
            ("dark", DESKTOP),
            ("dark", PHONE),
            ("light", DESKTOP),
            ("light", PHONE),
        ):
            page.emulate_media(color_scheme=theme)
            page.set_viewport_size(device["viewport"])
            faults[name, theme, device["viewport"]["width"]] = page.evaluate(
                VIOLATIONS, RULES[theme]
            )
    assert {where: found for where, found in faults.items() if found} == {}
