"""The docs agree with the code. Run this file as a script to rewrite the table of options."""

import re

import pytest

from claude_status.cli.commands import COMMANDS
from claude_status.tmux.options import OPTIONS, TABLE
from support.sandbox import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
CONFIGURATION = ROOT / "docs/configuration.md"


def with_options_table(page):
    rows = ["| Option | Default | Takes | Meaning |", "|---|---|---|---|"]
    for option in TABLE:
        takes = option.accepts
        takes = takes if isinstance(takes, str) else ", ".join(f"`{word}`" for word in takes)
        default = f"`{option.default}`" if option.default else ""
        rows.append(f"| `{option.name}` | {default} | {takes} | {option.help} |")
    return re.sub(r"(?m)^\| Option .*\n(\|.*\n)*", lambda _: "\n".join(rows) + "\n", page, count=1)


def test_the_table_of_options_is_current():
    page = CONFIGURATION.read_text()
    assert page == with_options_table(page)
    assert all(name in page for name in OPTIONS)


def test_every_command_is_listed():
    page = (ROOT / "docs/commands.md").read_text()
    assert [name for name in COMMANDS if f"| `{name}" not in page] == []


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), target


def test_the_readme_links_to_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_commands_in_the_readme_can_be_pasted():
    """zsh, a Mac's shell, takes a pasted comment for arguments."""
    blocks = re.findall(r"(?s)```sh\n(.*?)```", PAGES[0].read_text())
    assert blocks
    assert [block for block in blocks if "#" in block or "OWNER" in block] == []


if __name__ == "__main__":
    CONFIGURATION.write_text(with_options_table(CONFIGURATION.read_text()))
