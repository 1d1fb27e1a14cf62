"""The agents' files that docs/adding-an-agent.md shows, so that what is tested is what is read."""

import re
import textwrap
from pathlib import Path

PAGE = Path(__file__).resolve().parents[2] / "docs/adding-an-agent.md"
FOLDER = ".config/claude-status/agents"
WREN = "[agent]\nprograms = wren\n"  # the page makes this with a command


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
