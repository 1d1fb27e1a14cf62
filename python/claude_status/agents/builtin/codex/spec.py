"""Codex CLI: hooks, its title, its rollout log and its screen.

By default one shared server runs every conversation's hooks, with the environment of the pane
that started it. Such a conversation is hosted, and finds its pane by the thread id in the title.
"""

from __future__ import annotations

from claude_status.agents.builtin._providers import AWS
from claude_status.agents.builtin.codex import screen
from claude_status.agents.builtin.codex.reader import LOG_MARKERS, QUESTION_TOOL, CodexReader
from claude_status.agents.checks import HooksOff, Trust
from claude_status.agents.hooks import Hooks
from claude_status.agents.integration import TomlList
from claude_status.agents.recipes import SharedHooks, group
from claude_status.agents.resuming import Mode, Resume, usages
from claude_status.agents.spec import Manual, Role, RoleRule, Spec
from claude_status.agents.updates import Updates

# Other settings may hold a key or a prompt, or overrule a mode that was chosen later.
_PLAIN_SETTING = (
    r"""(model|model_provider|model_reasoning_\w+|model_verbosity)=["']?[\w./:-]+["']?"""
)

RESUME = Resume(
    ("codex", "resume"),
    kept=usages(
        "-m --model WORD, -p --profile WORD, -s --sandbox WORD, -a --ask-for-approval WORD,"
        " -c --config WORD, -C --cd PATH, --oss, --local-provider WORD, --disable WORD,"
        " --strict-config, --no-daemon, --no-alt-screen"
    ),
    widening=usages(
        "--yolo --dangerously-bypass-approvals-and-sandbox, --dangerously-bypass-hook-trust,"
        " --approve-for-me, --full-auto, --add-dir PATH, --enable WORD, --search"
    ),
    dropped=("--last", "--all", "--include-non-interactive", "-i --image WORD..."),
    private=("--remote WORD", "--remote-auth-token-env WORD"),
    bypasses=("--yolo", "--sandbox danger-full-access", "--ask-for-approval never"),
    storable_values=(("--config", _PLAIN_SETTING),),
    # A conversation resumes with the permissions that it last had, unless a flag overrules them.
    mode_groups=(
        (
            Mode("read-only", "", also=("--sandbox read-only",)),
            Mode("a named profile", ""),
            Mode(
                "workspace",
                "",
                also=("--sandbox workspace-write", "--full-auto", "--approve-for-me"),
                raises=True,
            ),
            Mode("full access", "", also=("--sandbox danger-full-access", "--yolo"), raises=True),
        ),
        (
            Mode(
                "asks",
                "",
                also=(
                    "--ask-for-approval on-request",
                    "--ask-for-approval untrusted",
                    "--full-auto",
                ),
            ),
            Mode("reviews", "", also=("--approve-for-me",), raises=True),
            Mode("never asks", "", also=("--ask-for-approval never", "--yolo"), raises=True),
        ),
    ),
    variables=("OPENAI_*", "AZURE_OPENAI_*", "CODEX_*_KEY", "CODEX_*_TOKEN", "CODEX_OSS_*", *AWS),
)


_CONFIG, _HOOKS = "{folder}/config.toml", "{folder}/hooks.json"
_HOOKS_OFF = r"(?m)^\s*(\[features\].*(\n(?!\s*\[).*)*?\n\s*|features\.)hooks\s*=\s*false"
_TRUST_THEM = 'start Codex and trust them at "Hooks need review"'

SPEC = Spec(
    name="codex",
    label="Codex",
    reader=CodexReader,
    programs=("codex",),
    packages=("@openai/codex/bin/codex", "/codex-aarch64", "/codex-x86"),
    roles=(
        RoleRule(Role.HOSTED, subcommands=("app-server", "mcp-server", "exec-server")),
        RoleRule(Role.HEADLESS, subcommands=("exec", "e", "review")),
    ),
    # Codex asks the user to trust a hook again if anything in its entry changes.
    hooks=(
        Hooks("SessionStart SessionEnd UserPromptSubmit Stop Interrupt"),
        Hooks("PermissionRequest SubagentStop PreCompact PostCompact"),
        Hooks("PreToolUse", matcher=QUESTION_TOOL),
    ),
    log_member="transcript_path",
    reads_title=True,
    names_after_prompt=True,
    log_markers=LOG_MARKERS,
    log_format="codex.log:FORMAT",
    screen=screen.RULES,
    layout=screen.LAYOUT,
    controls=screen.CONTROLS,
    config_variables=("CODEX_HOME",),
    folders=("{CODEX_HOME}", "{HOME}/.codex"),
    install=(
        # A longer timeout draws a warning.
        SharedHooks(_HOOKS, group({"timeout": 3}), by_position=True),
        TomlList(
            _CONFIG,
            ("tui", "terminal_title"),
            items=("activity", "run-state", "thread-id"),
            default=("activity", "thread-name", "project-name"),
        ),
    ),
    steps=(
        'Start Codex and trust our hooks at "Hooks need review": until then they do not run.',
        "Restart any open Codex, so that its title names its conversation.",
    ),
    checks=(
        HooksOff(_CONFIG, _HOOKS_OFF, "`hooks = false` under [features]"),
        Trust(_HOOKS, "Stop", _CONFIG, "/hooks.json:stop:{index}:", _TRUST_THEM),
    ),
    updates=Updates("update"),
    resume=RESUME,
    manual=Manual(
        version="0.177.3",
        shows="question plan failed retrying compacting shells interrupt activity window reset",
        notes={"loop": "✓ between a goal's turns"},
        left_to_you='Trust the hooks at "Hooks need review"',
    ),
)
