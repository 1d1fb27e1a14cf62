"""Each line of the config file is read as its writer meant, or `doctor` names it."""

import os

import pytest

from claude_status.setup.doctor.options import check_config_file
from claude_status.system import push_job
from claude_status.tmux.options import Settings


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    (tmp_path / ".config/claude-status").mkdir(parents=True)
    return tmp_path / ".config/claude-status/config"


def complaints(file):
    return [f"{f.message}; {f.fix}".removeprefix(f"{file}: ") for f in check_config_file()]


@pytest.mark.parametrize(
    "content",
    [
        "@claude_notify_via bell",
        "\ufeff# mine\r\n\t@claude_notify_via\tBell\t# loud\r\n",
        "set -g @claude_notify_via 'bell' # it's loud",
        'claude_notify_via = "bell"',
        "@claude_notify_via=off\n@claude_notify_via=bell",
        "@claude_notify_via: bell",
        "CLAUDE_NOTIFY_VIA : bell ; loud",
        "set -g -q @claude_notify_via bell",
        "set @claude_notify_via bell",
        'tmux set-option -gq -- "@claude_notify_via" bell',
        "set -g @claude_notify_via \\\n  bell",
        "@claude_notify_via\u00a0\u201cbell\u201d",
        "set -g @claude_notify_via bell\nset -go @claude_notify_via off",
        "set -g @claude_notify_via be\nset -ga @claude_notify_via ll",
        "@claude_web on\nset -gu @claude_web\n@claude_notify_via bell",
    ],
)
def test_the_file_as_people_write_it(file, content):
    file.write_bytes(content.encode())
    assert (Settings.load().given, complaints(file)) == ({"@claude_notify_via": "bell"}, [])


@pytest.mark.parametrize(
    "value",
    [
        "json://h/new   # was json://h/old",
        "json://h/new\t#json://h/old",
        "json://h/new #was json://h/old",
        "json://h/new ; was json://h/old",
        "json://h/new // was json://h/old",
        "'json://h/new' # wasn't json://h/old",
        '"json://h/new"# json://h/old',
        "'json://h/new # was json://h/old'",
        "\u2018json://h/new\u2019 # json://h/old",
        "json://h/new # a page break\f@claude_push_url json://h/old",
    ],
)
def test_a_url_in_a_comment_gets_no_push(file, value):
    file.write_bytes(f"@claude_push_url {value}".encode())
    assert push_job.urls(Settings.load()["@claude_push_url"]) == ["json://h/new"]


@pytest.mark.parametrize(
    ("name", "written", "read"),
    [
        ("push_url", "# json://h/old", ""),
        ("push_url", "#json://h/old", ""),
        (
            "push_url",
            "slack://a/b/c/#team json://h/it's # old",
            "slack://a/b/c/#team json://h/it's",
        ),
        ("push_url", "'json://h/a' 'json://h/b' # json://h/old", "json://h/a json://h/b"),
        ("web_url", "https://desk/ # mine", "https://desk/"),
        ("hosts", "build gpu # old", "build gpu"),
        ("colour_done", "#00ff00 # green", "#00ff00"),
        ("badge_done", "#[fg=red]! #[default] # red", "#[fg=red]! #[default]"),
        ("badge_done", "# none", ""),
        ("badge_done", "#", "#"),
        ("notify_command", 'say "a # b" ; beep # mine', 'say "a # b" ; beep # mine'),
        ("notify_command", '"say \\"a # b\\"" # mine', 'say "a # b"'),
        ("notify_command", "'/my bin/say' hello", "'/my bin/say' hello"),
        ("notify_command", "# say hello", ""),
    ],
)
def test_where_a_value_ends(file, name, written, read):
    file.write_text(f"@claude_{name} {written}")
    assert Settings.load().given == {f"@claude_{name}": read}


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        (b"@claude_notify_vai off", "@claude_notify_vai is not an option; use @claude_notify_via"),
        (b"notify_via off", "@notify_via is not an option; use @claude_notify_via"),
        (b"@claude-notify-via off", "@claude-notify-via is not an option; use @claude_notify_via"),
        (b"@claude_notify_via of", '@claude_notify_via is "of", so its default applies'),
        (b"@claude_notify_via", "@claude_notify_via has no value"),
        (b"@claude_push_url 'json://SECRET", "a quote is not closed"),
        (b"  json://SECRET", "expected an option's name"),
        (b"SECRET", "its first word is not an option"),
        (b"[options]", "expected an option's name"),
        (b"set -g", "expected an option's name"),
        (b"=", "expected an option's name"),
        (b"set -gF @claude_web on", "the flag -F works only in tmux's own config"),
        (b"set -g @claude_web on ; set -g @claude_restore off", "each option needs a line"),
        (b"@claude_badge_done \xbb", "it is not UTF-8"),
    ],
)
def test_any_other_line_is_named_and_harms_no_other(file, line, complaint):
    file.write_bytes(b"# caf\xe9\n" + line + b"\n@claude_summary all\n")
    (said,) = complaints(file)
    assert said.startswith(f"line 2: {complaint}")
    assert "secret" not in said.lower()
    assert Settings.load().given == {"@claude_summary": "all"}


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (lambda file: file.write_text("@claude_web on", encoding="utf-16"), "it is not UTF-8"),
        (lambda file: file.write_text("#" * 70_000), "it is larger than 64 KiB"),
        (os.mkfifo, "it is not a plain file"),
        (lambda file: file.symlink_to("gone"), "No such file"),
        (lambda file: file.with_suffix(".txt").touch(), "config.txt is not read"),
    ],
)
def test_a_file_that_is_not_read_is_named(file, make, complaint):
    make(file)
    (said,) = complaints(file)
    assert complaint in said
