"""The docs' tables of agents, made from the specs. Run this file as a script to rewrite them."""

import re
from pathlib import Path

from claude_status.agents import built_in, recipes
from claude_status.agents.integration import InstallContext, TomlList
from claude_status.agents.spec import Manual, Spec
from claude_status.agents.titles import TitleReader

DOCS = Path(__file__).resolve().parents[2] / "docs"
STATE_HEADINGS = {
    "question": "`question`",
    "plan": "`plan`",
    "failed": "`error`: failed",
    "retrying": "`error`: retrying",
    "compacting": "`compacting`",
    "shells": "`shells`",
    "loop": "`loop`",
    "interrupt": "Interrupt",
    "activity": "Activity",
}
WORK_WORDS = {"context", "window", "reset", "edits"}
_CHANGES = {
    recipes.SharedHooks: "Hooks",
    recipes.TomlHooks: "Hooks",
    recipes.NamedHooks: "A group of hooks",
    recipes.HookFile: "A file of ours",
    recipes.Shim: "A file of ours",
}
_TITLE_ALONE = (
    "`running`, `question` and `done`, from the title. "
    "An interrupted or failed turn usually shows `done` too"
)
_AIDER = Spec(
    "aider",
    "Aider, with [a file of yours](adding-an-agent.md#a-whole-example-aider)",
    manual=Manual("0.86.2", "question failed retrying interrupt"),
)
# What `setup` knows beside the agents.
_OTHER_TARGETS = ("| `tmux` |", "| `statusline` |")


def _agents(*others):
    """Those that follow only their docs come last."""
    agents = [*built_in().values(), *others]
    return sorted(agents, key=lambda spec: (not spec.manual.version, spec.label))


def _line(cells):
    return "|" + "".join(f" {cell} |" if cell else " |" for cell in cells)


def _with_table(page, headings, rows, kept=()):
    """Replaces the table whose first two headings these are, but for the rows that are `kept`."""
    start = re.escape(_line(headings[:2]))
    old = re.search(rf"(?m)^{start}.*\n(\|.*\n)*", page)[0]
    lines = [_line(headings), "|---" * len(headings) + "|"]
    lines += [line for line in old.splitlines() if line.startswith(kept)]
    lines += [_line(row) for row in rows]
    return page.replace(old, "\n".join(lines) + "\n")


def _states(spec):
    manual = spec.manual
    cells = {"interrupt": "still screen"}
    cells.update(dict.fromkeys(manual.shows.split(), "✓"))
    cells.update(manual.notes)
    states = [cells.get(state, "") for state in STATE_HEADINGS]
    return [spec.label, manual.version or "its docs", *states]


def _work(spec):
    shows = spec.manual.shows.split()
    context = "✓" if "window" in shows else "tokens only" if "context" in shows else ""
    reset = "✓" if "reset" in shows else "if its error says when"
    has_log = "✓" if spec.log_format else ""
    return [spec.label, has_log, spec.manual.notes.get("edits", has_log), context, reset]


def _change(recipe):
    if isinstance(recipe, TomlList):
        return f"items in `{'.'.join(recipe.keys)}`"
    return _CHANGES[type(recipe)]


def _setup(spec):
    edits = spec.integration(InstallContext({"HOME": "~"}, "hook", lambda path: "")).edits
    variables = re.findall(r"\{(\w+)\}", " ".join(spec.folders)) + list(spec.profile_variables[:1])
    moved_by = [f"`{name}`" for name in spec.config_variables if name in variables]
    return [
        f"`{spec.name}`",
        " and ".join(f"`{edit.path}`" for edit in edits),
        ", ".join(moved_by),
        "; ".join(dict.fromkeys(map(_change, spec.install))),
    ]


def _notes(field):
    rows = [[spec.label, getattr(spec.manual, field)] for spec in _agents()]
    return [row for row in rows if row[1]]


def _has_only_its_title(spec):
    has_state_in_title = spec.reads_title and issubclass(spec.reader, TitleReader)
    return has_state_in_title and not spec.manual.without_hooks


def agents_page(page):
    headings = ["Agent", "Written for", *STATE_HEADINGS.values()]
    page = _with_table(page, headings, map(_states, _agents(_AIDER)))
    headings = ["Agent", "`show`", "Edit calls", "Context use", "A limit's reset"]
    page = _with_table(page, headings, map(_work, _agents(_AIDER)))
    page = _with_table(page, ["Agent", "Left to you"], _notes("left_to_you"))
    by_title = ", ".join(spec.label for spec in _agents() if _has_only_its_title(spec))
    rows = [*_notes("without_hooks"), [by_title, _TITLE_ALONE], ["The others", "Listed as idle"]]
    return _with_table(page, ["Agent", "What it still shows"], rows)


def setup_page(page):
    headings = ["Name", "File", "Moved by", "Change"]
    return _with_table(page, headings, map(_setup, _agents()), kept=_OTHER_TARGETS)


PAGES = {"agents.md": agents_page, "setup.md": setup_page}

if __name__ == "__main__":
    for name, with_tables in PAGES.items():
        (DOCS / name).write_text(with_tables((DOCS / name).read_text()))
