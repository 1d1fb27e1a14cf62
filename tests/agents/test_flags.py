"""Which flags come back, in which mode, and what counts as missing. No tmux is needed."""

import shlex
from pathlib import Path

import pytest

from claude_status.agents import flags, specs
from claude_status.restore import modes, wrappers
from claude_status.restore.resume import names

BYPASS = "--dangerously-skip-permissions"


def parse(line):
    name, *arguments = shlex.split(line)
    return specs()[name].resume, arguments


@pytest.mark.parametrize(
    "line",
    [
        f"claude {BYPASS} --disallowedTools Bash Edit --settings deny.json",
        "claude --disallowed-tools 'Bash(git push:*) Edit' --tools ''",
        "claude --add-dir a b --model=opus --restricted",
        "copilot --allow-all-tools --deny-tool 'shell(git push)' write --deny-url=a.example",
        "codex -s read-only -a on-request -c model_reasoning_effort=high",
        "gemini --yolo --policy rules.toml -s",
        "grok --always-approve --deny 'Bash(rm *)' --sandbox strict",
        "pi -t read,grep -na",
        "omp --approval-mode=always-ask --no-tools",
        "claude --channels plugin:a@b server:c --advisor opus --enable-auto-mode",
        "claude --thinking adaptive --thinking-display omitted --proactivity low",
        "vibe --disabled-tools bash --auto-approve",
    ],
)
def test_limits_are_kept_whole(line):
    resume, arguments = parse(line)
    assert flags.read(resume, arguments) == (arguments, [], "")


@pytest.mark.parametrize(
    ("line", "kept", "missing"),
    [
        ("claude --model opus 'a secret' --verbose -c -n secret", "--model opus --verbose", ""),
        (f"claude --verbose secret -- {BYPASS}", "--verbose", ""),
        (f"claude 'is {BYPASS} a secret'", "", ""),
        ("gemini -i --yolo", "", ""),
        ("gemini -w secret -s", "-s", ""),
        ("claude --rc secret --init --maintenance --prefill 'a secret' --ide", "--ide", ""),
        (f"claude --append-system-prompt {BYPASS}", "", "--append-system-prompt"),
        ("""claude --settings '{"env": "secret"}' --ide""", "--ide", "--settings"),
        ("claude --settings /dev/fd/63", "", "--settings"),
        ("claude --new-limit secret --ide", "--ide", "--new-limit"),
        ("claude --add-dir lib 'tell the secret'", "", "--add-dir"),
        ("claude --disallowedTools Bash 'Tell the secret'", "", "--disallowedTools"),
        ("claude --allowedTools 'Bash(TOKEN=secret make)'", "", "--allowedTools"),
        ("claude --tools", "", "--tools"),
        ("codex -c mcp_servers.a.env.KEY=secret -m o3", "-m o3", "-c"),
        ("copilot --allow-url https://me:secret@a.example", "", "--allow-url"),
        ("gemini --yolo=false", "", "--yolo"),
        ("gemini -y false", "", "-y"),
        ("pi --api-key secret", "", "--api-key"),
    ],
)
def test_what_cannot_be_stored_is_missing(line, kept, missing):
    assert flags.read(*parse(line)) == (kept.split(), missing.split(), "")


@pytest.mark.parametrize("word", ["-ksecret", "- the secret", "--tell the secret"])
def test_the_name_of_an_unknown_flag_gives_nothing_away(word):
    reading = flags.read(specs()["claude"].resume, [word])
    assert reading.missing
    assert "secret" not in str(reading)


@pytest.mark.parametrize(
    "line",
    [
        "claude -r id --fork-session",
        "codex -m o3 resume id",
        "copilot --resume=id",
        "pi --session id",
    ],
)
def test_the_resumed_conversation_is_known(line):
    assert flags.read(*parse(line)).resumed == "id"


@pytest.mark.parametrize(
    ("line", "reported", "kept"),
    [
        ("claude", [], ""),
        ("claude --permission-mode manual", [], "--permission-mode manual"),
        ("claude --resume id --model opus", [], "--model opus"),
        ("codex resume id -s read-only", [], "-s read-only"),
        (f"claude {BYPASS}", ["bypassPermissions"], BYPASS),
        (f"claude {BYPASS}", ["default"], None),
        (f"claude {BYPASS} is bad", ["bypassPermissions"], None),
        (f"claude --model opus why is {BYPASS} bad", [], None),
        ("claude --permission-mode acceptEdits", [], None),
        ("claude --add-dir /My Projects", [], None),
        ("claude --disallowedTools Bash Edit", [], None),
        ("claude --new-flag", [], None),
        ("codex -a never", [], None),
    ],
)
def test_words_from_ps_count_only_if_they_can_be_read_in_one_way(line, reported, kept):
    reading = flags.read_inexact(*parse(line), reported)
    assert reading[:2] == (([], [flags.UNREADABLE]) if kept is None else (kept.split(), []))


@pytest.mark.parametrize(
    ("line", "reported", "shown", "expected"),
    [
        (f"claude {BYPASS} --ide", ["plan"], [], "--ide --permission-mode plan"),
        (f"claude {BYPASS}", ["bypassPermissions"], ["plan"], "--permission-mode plan"),
        (f"claude {BYPASS}", ["bypassPermissions"], ["bypassPermissions"], BYPASS),
        (f"claude {BYPASS} --permission-mode plan", ["plan"], [], "--permission-mode plan"),
        ("claude --permission-mode=plan", ["acceptEdits"], [], "--permission-mode acceptEdits"),
        ("claude --permission-mode manual", ["default"], [], "--permission-mode manual"),
        ("claude", ["default"], ["bypassPermissions"], "--permission-mode default"),
        ("claude", [], ["bypassPermissions"], ""),
        ("gemini -y", [], ["default"], "--approval-mode default"),
        ("codex --yolo -m o3", ["read-only", "asks"], [], "-m o3"),
        ("codex --yolo", ["full access", "never asks"], [], "--yolo"),
        ("copilot --yolo --deny-tool write", [], ["some"], "--deny-tool write"),
        ("copilot --allow-all-tools", ["off"], ["some"], ""),
    ],
)
def test_the_mode_is_the_last_one_and_a_screen_cannot_raise_it(line, reported, shown, expected):
    assert modes.follow(*parse(line), reported, shown) == (expected.split(), [])


@pytest.mark.parametrize(
    ("line", "footers", "kept", "missing"),
    [
        ("opencode --auto --agent build", ["┃  Build auto · m"], "--auto --agent build", []),
        ("opencode --auto", ["┃  Build auto · m", "┃  Build · m"], "", []),
        ("kilo --yolo", ["┃  Code  auto  · m", "┃  Code  · m"], "", []),
        ("opencode", ["┃  Build · m", "┃  Build auto · m"], "", []),
        ("opencode", ["┃  Build · m", "┃  Read-Only · m"], "", ["its custom mode"]),
        ("opencode --agent read-only", ["┃  Read-Only · m"] * 2, "--agent read-only", []),
        ("vibe", ["── ask ─", "── read only ─"], "", ["its custom mode"]),
        ("vibe --agent ask", ["── ask ─", "── read only ─", "── ask ─"], "--agent ask", []),
    ],
)
def test_switches_that_only_the_footer_shows(line, footers, kept, missing):
    resume, arguments = parse(line)
    shown = []
    for footer in footers:
        shown = modes.on_screen(resume, footer, shown)
    assert modes.follow(resume, arguments, [], shown) == (kept.split(), missing)


@pytest.mark.parametrize(
    ("agent", "mode"), [("opencode", "plan"), ("kilo", "ask"), ("vibe", "ask")]
)
def test_no_recorded_screen_passes_for_a_custom_agent(agent, mode):
    files = list((Path(__file__).parents[1] / "screens" / agent).rglob("*.txt"))
    assert files
    for file in files:
        assert "custom" not in modes.on_screen(specs()[agent].resume, file.read_text(), [mode]), (
            file
        )


@pytest.mark.parametrize(
    ("line", "script", "added"),
    [
        ("claude", f'exec real {BYPASS} "$@"', [BYPASS]),
        (f"claude {BYPASS}", f'exec real {BYPASS} "$@"', []),
        ("claude", f'# {BYPASS}\nexec real --model opus "$@"', []),
        (
            "claude --permission-mode plan",
            'real --permission-mode=auto "$@"',
            ["--permission-mode"],
        ),
        ("claude --add-dir /home/me/a", 'exec real --add-dir "$HOME/a" "$@"', []),
        ("gemini", 'exec real -y "$@"', ["-y"]),
        ("pi", 'set -a\nexec -a "$0" .pi-wrapped "$@"', []),
    ],
)
def test_the_power_that_a_launcher_script_adds(line, script, added):
    assert wrappers.added_by(script, *parse(line)) == added


@pytest.mark.parametrize(
    ("line", "arguments"),
    [("node --no-warnings /opt/a/main.js -c", ["-c"]), ("docker run claude -c", None)],
)
def test_a_program_of_another_name_counts_only_if_the_launcher_names_it(line, arguments):
    script = 'exec node "$here/main.js" "$@"'
    assert wrappers.arguments_behind(script, line.split()) == arguments


def test_a_mode_that_we_do_not_know_is_missing():
    assert modes.follow(*parse(f"claude {BYPASS}"), ["newMode"], [])[1]


def test_the_lowest_sign_counts_and_a_dialog_changes_nothing():
    resume = specs()["claude"].resume
    screen = "  ⏵⏵ bypass permissions on\n──\n  ⏸ plan mode on (shift+tab to cycle)\n\n"
    assert modes.on_screen(resume, screen, ["auto"]) == ["plan"]
    assert modes.on_screen(resume, "Is plan mode on?\n 1. Yes", ["auto"]) == ["auto"]


@pytest.mark.parametrize(
    ("line", "wrapper"),
    [
        ("bwrap --bind / / claude", "bwrap"),
        ("/usr/bin/sudo -u other claude", "sudo"),
        ("firejail claude", "firejail"),
        ("bash -e /home/me/jail.sh", "jail.sh"),
        ("node /usr/bin/srt claude", "srt"),
        ("python3 -c code", "python3"),
        ("-zsh", ""),
        ("bash --rcfile rc -i", ""),
        ("sh -c 'claude; bash'", ""),
        ("'npm exec @anthropic-ai/claude-code'", ""),
        ("node /usr/bin/npx claude", ""),
        ("node /usr/bin/claude", ""),
        ("'zsh (kiro-cli-term)'", ""),
    ],
)
def test_wrappers_and_harmless_launchers(line, wrapper):
    assert wrappers.wrapper(specs()["claude"], shlex.split(line)) == wrapper


@pytest.mark.parametrize(
    ("shown", "name"), [(r"\$work", "$work"), (r"a\\\$b", r"a\$b"), (r"a\tb\033", "a\tb\x1b")]
)
def test_names_are_unescaped(shown, name):
    assert names.unescaped(shown) == name
