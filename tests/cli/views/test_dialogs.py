"""What the dashboard reads from a pane's text."""

import pytest

from claude_status.cli.views import dialogs

MENU = "Proceed?\n❯ 1. Yes\n  2. No\n\nEsc to cancel"
RULE = "─" * 40


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("❯ 1. Yes\n  2. No (3s)", "  1. Yes\n\x1b[1m❯ 2. No (4s)"),
        ("> Yes\n  No", "  Yes\n> No"),
        ("● Bash(ls)\n⠋ 59s · 3 tools", "  Bash(ls)\n⠙ 1m 0s · 3 tools"),
        ("◆ Build… 9.2s     9.5s ⇣110 [↓][stop]", "◆ Build… 1m12s  1m13s ⇣110 [↓][stop]"),
        (" $ Shell Build", " $ Shell Build  1m 6s"),
        ("Edit a.py          9s", "Edit a.py         10s"),
        ("⢔⡢⡀    ⡔⢄⠔⡄   Mistral Vibe", " ⢠⢢    ⡠⡀⡠⡀   Mistral Vibe"),
        ("❯ 1. [ ] Red\n  2. [ ] Blue", "❯ 1. [✔] Red\n  2. [ ] Blue"),
        ("❯ 2. Always\nesc to cancel", "  2. Always\ntab to amend · esc to cancel"),
        ("Red\n↑/↓ to navigate", "Red\n↑/↓ to navigate · ctrl+g to edit in Vim"),
    ],
)
def test_what_moves_within_one_dialog(before, after):
    assert dialogs.is_same(before, after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("cat notes.txt main.py", "cat notes.txt > main.py"),
        ("cat notes.txt\nmain.py", "cat notes.txt\n> main.py"),
        ("git push --dry-run", "git push"),
        ("rm a/b", "rm a/*"),
        ("rm -rf /tmp", "rm -rf / tmp"),
        ("rm log[1]", "rm log[2]"),
        ("rm ★", "rm ☆"),
        ("prune --older 9h", "prune --older 1s"),
        ("cp enter to a", "cp enter to b"),
    ],
)
def test_another_command_is_another_dialog(before, after):
    assert not dialogs.is_same(f"{before}\n{MENU}", f"{after}\n{MENU}")


def test_a_character_is_text_only_if_it_shows_in_a_field():
    assert dialogs.starts_typing("❯ 3. Type something.", "❯ 3. 1", "1", "")
    assert dialogs.starts_typing("❯ 3. Type something.", "❯ 3. T", "T", "")
    assert dialogs.starts_typing("Name?", "Name? 1", "1", "Name? 1")
    assert dialogs.starts_typing("3. Type your own answer", "3. 1", "1", "3. 1")
    assert not dialogs.starts_typing("rm a b", "rm a1", "1", "rm a1")
    assert not dialogs.starts_typing(f"rm a\n{MENU}", f"rm a1\n{MENU}", "1", "")
    assert not dialogs.starts_typing("rm a\n❯ 3. Why?", "rm b\n❯ 3. 1", "1", "")


def test_an_echo_holds_only_what_was_typed():
    before = "one\ngit push --dry-run\n❯ 2. No, w"
    assert dialogs.is_echo(before, "git push --dry-run\n❯ 2. No, wait\n  a", "ait a", 0)
    assert dialogs.is_echo("1\nselect", "1 shade\nselect", " shade", 0)
    assert dialogs.is_echo(before, before[:-1], "", 1)
    assert not dialogs.is_echo(before, before.replace(" --dry-run", ""), "ait", 1)


def test_a_dialog_starts_at_the_rule_above_what_it_asks():
    assert dialogs.first_line(f"chat\n{RULE}\nchat\n{RULE}\nrm\n  a\n{MENU}", "rm a") == 3
    assert dialogs.first_line(f"chat\n{RULE}\nrm a\n{RULE}\n{MENU}", "rm a") == 1
    assert dialogs.first_line(f"chat\nrm a\n{RULE}\n{MENU}", "rm a") == 0
    assert dialogs.first_line(f"chat\n{RULE}\nrm a\n{MENU}", "") == 0


def test_a_numbered_list_is_no_menu():
    assert dialogs.has_menu(MENU)
    assert not dialogs.has_menu("● 1. Read\n  2. Write\n❯ 1. is fine")
