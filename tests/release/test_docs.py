"""The docs agree with the code. Run this file as a script to rewrite the table of options."""

import argparse
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from claude_status.cli.commands import COMMANDS, parser_for
from claude_status.tmux.options import OPTIONS, TABLE
from support.manual import PAGES, blocks, commands
from support.sandbox import ROOT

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


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_is_listed_with_its_flags(name):
    page = (ROOT / "docs/commands.md").read_text()
    listed = re.findall(rf"(?m)^\| `{name}\b(.*?)`", page)
    shown = [each for each in parser_for(name)._actions if each.help != argparse.SUPPRESS]
    flags = {flag for each in shown for flag in each.option_strings if flag.startswith("--")}
    assert listed
    assert set(re.findall(r"--[\w-]+", " ".join(listed))) == flags - {"--help"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_our_parser_takes_each_command(page):
    for name, *arguments in commands(page):
        assert name in COMMANDS
        parser_for(name).parse_args(arguments)


def test_each_option_that_a_page_names_exists():
    drawn = {"@claude_status", "@claude_pane_status"}
    formats = (ROOT / "python/claude_status/tmux/formats.py").read_text()
    known = {*OPTIONS, *drawn, *re.findall(r"@claude_\w+_fmt", formats)}
    for page in PAGES:
        assert set(re.findall(r"@claude_[a-z_]*[a-z]\b", page.read_text())) <= known, page


def test_tmux_takes_each_example_and_its_values_are_valid(sandbox):
    """The plugin is not loaded, so no example reaches for a host or a push service."""
    server = sandbox.tmux(load=False)
    examples = "".join(block for page in PAGES for block in blocks(page, "tmux"))
    (sandbox.home / "examples.conf").write_text(examples)
    assert server("source-file", str(sandbox.home / "examples.conf")) == ""
    values = [shlex.split(line)[2:] for line in examples.splitlines() if "set -g @claude" in line]
    assert values
    for name, value in values:
        assert server("show-options", "-gv", name)
        assert isinstance(OPTIONS[name].accepts, str) or value in OPTIONS[name].accepts


@pytest.mark.parametrize("is_installed", [True, False])
def test_each_terminals_line_attaches_or_else_opens_a_shell(tmp_path, is_installed):
    scripts = re.findall(r"'([^'\n]* attach; [^'\n]*)'", (ROOT / "docs/restore.md").read_text())
    if is_installed:
        command = tmp_path / ".local/share/claude-status/current/scripts/claude-status"
        command.parent.mkdir(parents=True)
        command.symlink_to("/bin/echo")
    env = {"HOME": str(tmp_path), "SHELL": "/bin/echo"}
    printed = [subprocess.check_output(["/bin/sh", "-c", script], env=env) for script in scripts]
    assert printed == [b"attach\n" if is_installed else b"-l\n"] * 4


def test_each_page_that_the_code_names_exists():
    sources = [*ROOT.glob("python/**/*.py"), *filter(Path.is_file, ROOT.glob("scripts/*"))]
    for source in sources:
        for page in re.findall(r"docs/[\w.-]+\.(?:md|json)", source.read_text()):
            assert (ROOT / page).exists(), source


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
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
    pasted = blocks(PAGES[0], "sh")
    assert pasted
    assert [block for block in pasted if "#" in block or "OWNER" in block] == []


if __name__ == "__main__":
    CONFIGURATION.write_text(with_options_table(CONFIGURATION.read_text()))
