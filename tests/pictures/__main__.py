"""The tour of the demo that the pictures show."""

import re
import sys
import time
from pathlib import Path

from claude_status.views.dashboard.answer_panel import READING_TIME
from pictures import drawing
from pictures.terminal import Terminal
from support import browser
from support.sandbox import ROOT, Sandbox


def watch_the_tabs(terminal):
    """A frame for each change that we catch. A slow machine may miss the first few."""
    caption, shown = "Each tab shows what its agent is doing", ""
    while not re.search("api ❓.*web ✅.*infra 📝.*ml ⚠.*ci 🌀", shown):
        shown = terminal.wait_for(rf"(?m)^(?!{re.escape(shown)}$) 0 start.*docs [🔄📦].*")[0]
        terminal.shoot("0 start", "", caption, 0.4)
    terminal.shoot("0 start", "", caption, 2)


def visit_from_a_phone(terminal, chromium):
    terminal.press("clear; claude-status web --background --port 0", "Enter")
    link = terminal.wait_for(r"http://127\S+\s")[0].strip()
    pictures = []
    for scheme, title in (("light", ""), ("light", "Users table"), ("dark", "Login redirect")):
        device = {**browser.PHONE, "device_scale_factor": 1.25, "color_scheme": scheme}
        page = browser.new_page(chromium, **device)
        page.goto(link)
        page.get_by_text(title or "Cluster move").first.wait_for()
        if title:
            page.get_by_text(title).first.click()
        if title == "Users table":
            page.get_by_role("button", name="Yes", exact=True, disabled=False).wait_for()
        elif title:
            page.get_by_role("link", name="Changes", exact=True).click()
            page.get_by_text("is_on_this_site").wait_for()
        pictures.append(drawing.picture(page.screenshot(animations="disabled")))
        page.context.close()
    return pictures


def answer_and_review(terminal):
    """Returns the frame that shows the dashboard best."""
    terminal.press("C-b", "a")
    terminal.shoot("Do you want to proceed", "prefix a", "Go to the one that most needs you", 2.5)
    terminal.press("C-b", "A")
    board = terminal.shoot(
        r"shares config[\s\S]*Run a command[\s\S]*→ answer", "prefix A", "Or see them all", 3.5
    )
    terminal.press("Right")
    terminal.shoot(r"Esc back", "→", "Answer any of them from here", 1.5)
    time.sleep(READING_TIME)
    terminal.press("1")
    caption = "The agent has your answer, and works on"
    terminal.shoot(r"─ Learning rate[\s\S]*overloaded", "1", caption, 2.5)
    terminal.press("Down", "Down")
    terminal.shoot(r"─ Login redirect[\s\S]*tests pass", "↓", "This one has finished", 2)
    terminal.press("C-d")
    terminal.shoot("is_on_this_site", "Ctrl-D", "Review what it changed", 4)
    return board


def main(folder=None):
    out = Path(folder or ROOT / "docs/images")
    out.mkdir(parents=True, exist_ok=True)
    sandbox = Sandbox().lend_libraries()
    try:
        with browser.chromium() as chromium:
            terminal = Terminal(sandbox)
            try:
                watch_the_tabs(terminal)
                phones = visit_from_a_phone(terminal, chromium)
                board = answer_and_review(terminal)
            finally:
                terminal.close()
            page = chromium.new_page()
            frames = [drawing.terminal(page, frame) for frame in terminal.frames]
            dashboard = drawing.terminal(chromium.new_page(device_scale_factor=2), board, False)
    finally:
        sandbox.close()
    drawing.save_animation(out / "demo.gif", frames, [each.seconds for each in terminal.frames])
    dashboard.save(out / "dashboard.png", optimize=True)
    drawing.side_by_side(phones).save(out / "web.png", optimize=True)
    for number, frame in enumerate(frames if folder else ()):
        frame.save(out / f"frame-{number}.png")


main(*sys.argv[1:])
