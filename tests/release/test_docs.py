"""The docs agree with the code. Run this file as a script to rewrite the table of options."""

import re

import pytest

from claude_status.commands import COMMANDS
from claude_status.options import OPTIONS, TABLE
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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


if __name__ == "__main__":
    CONFIGURATION.write_text(with_options_table(CONFIGURATION.read_text()))
