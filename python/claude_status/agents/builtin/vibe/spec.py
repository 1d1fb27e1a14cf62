"""Mistral Vibe's spec."""

from __future__ import annotations

from claude_status.agents.builtin.vibe import screen
from claude_status.agents.builtin.vibe.reader import VibeReader
from claude_status.agents.hooks import Hooks
from claude_status.agents.recipes import TomlHooks
from claude_status.agents.resuming import Mode, Resume, usages
from claude_status.agents.spec import Manual, Role, RoleRule, Spec

RESUME = Resume(
    ("vibe", "--resume"),
    kept=usages(
        "--agent WORD, --enabled-tools WORD, --disabled-tools WORD, --workdir PATH,"
        " --time-limit WORD"
    ),
    widening=("--auto-approve --yolo", "--smart-approve", "--trust", "--add-dir PATH"),
    dropped=("--resume [WORD]", "-c --continue"),
    bypasses=("--auto-approve", "--agent auto-approve"),
    mode_groups=(
        (
            Mode("custom", None, sign="─ [a-z][a-z0-9 _-]*( · .*)? ─+$", is_any_other=True),
            Mode("plan", "--agent plan", sign="─ plan( · .*)? ─+$"),
            Mode("ask", "--agent ask", sign="─ ask( · .*)? ─+$"),
            Mode(
                "accept-edits",
                "--agent accept-edits",
                sign="─ accept edits( · .*)? ─+$",
                raises=True,
            ),
            Mode(
                "smart-approve",
                "--agent smart-approve",
                also=("--smart-approve",),
                sign="─ smart approve( · .*)? ─+$",
                raises=True,
            ),
            Mode(
                "auto-approve",
                "--agent auto-approve",
                sign="─ auto approve( · .*)? ─+$",
                raises=True,
            ),
        ),
    ),
    variables=("MISTRAL_*", "VIBE_*_TOOLS", "VIBE_*_AGENT", "VIBE_PROVIDERS*", "VIBE_*PERMISSION*"),
)


_ENTRY = {"name": "claude-status-{event}", "type": "{event}", "timeout": 5, "command": "{command}"}

SPEC = Spec(
    name="vibe",
    label="Mistral Vibe",
    reader=VibeReader,
    programs=("vibe", "vibe-rs", "vibe-app-server"),
    helpers=("vibe-app-server",),
    roles=(RoleRule(Role.HEADLESS, flags=("-p", "--prompt", "--prompt-file")),),
    hooks=(Hooks("pre_tool post_agent"),),  # neither its title nor a file says what it asks for
    subagent_member="parent_session_id",
    says_goodbye=False,
    reads_title=True,
    log_format="vibe.log:FORMAT",
    screen=screen.RULES,
    layout=screen.LAYOUT,
    controls=screen.CONTROLS,
    config_variables=("VIBE_HOME",),
    folders=("{VIBE_HOME}", "{HOME}/.vibe"),
    install=(TomlHooks("{folder}/hooks.toml", _ENTRY),),
    steps=("Restart any open Vibe.",),
    resume=RESUME,
    manual=Manual(
        version="3.0.2",
        shows="question interrupt",
        notes={
            "edits": "✓ but not its subagents'",
            "failed": "from the screen",
            "retrying": "from the screen",
        },
        without_hooks="Everything, without details",
    ),
)
