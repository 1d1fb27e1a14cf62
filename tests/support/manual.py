"""The manual's commands and agents' files, so that what is tested is what is read."""

import re
import shlex
import textwrap
from pathlib import Path

_ROOT = Path(__file__).resolve().parents[2]
PAGES = [_ROOT / "README.md", *sorted(_ROOT.glob("docs/*.md"))]
PAGE = _ROOT / "docs/adding-an-agent.md"
FOLDER = ".config/claude-status/agents"
WREN = "[agent]\nprograms = wren\n"  # the page makes this with a command


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?) *```", page.read_text(encoding="utf-8"))


def commands(page):
    """The arguments of each of our commands that the page says to type, in a block or in a line."""
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    lines += re.findall(r"(?m)^\$ (.*)", "".join(blocks(page, "console")))
    lines += re.findall(r"`([^`\n…]*claude-status [^`\n…]*)`", page.read_text(encoding="utf-8"))
    ours = r"(?<!tmux-)claude-status (?!is )([a-z][^|&;>)\\]*)"
    return [shlex.split(found) for line in lines for found in re.findall(ours, line)]


def example(heading):
    """The first block of INI after a heading."""
    section = PAGE.read_text(encoding="utf-8").split(f"\n## {heading}\n")[1]
    return textwrap.dedent(re.search(r"(?s)```ini\n(.*?) *```", section)[1])


AIDER = example("A whole example: Aider")
SCREEN, TITLE, HOOKS, RESUME = map(example, ["In five steps", "Title rules", "Hooks", "Resuming"])


def write(home, name, *parts):
    """In one step, as an editor saves."""
    file = Path(home, FOLDER, f"{name}.ini")
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(".draft")
    draft.write_text("\n".join(parts), encoding="utf-8")
    return draft.replace(file)
