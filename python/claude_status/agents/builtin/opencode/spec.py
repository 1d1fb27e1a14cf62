"""OpenCode's spec."""

from __future__ import annotations

from claude_status.agents.builtin._providers import ANY_PROVIDER
from claude_status.agents.builtin.opencode import screen
from claude_status.agents.builtin.opencode.reader import OpenCodeReader
from claude_status.agents.recipes import Shim
from claude_status.agents.resuming import Mode, Resume, usages
from claude_status.agents.spec import Manual, Role, RoleRule, Spec
from claude_status.agents.updates import Updates

_CALLS = ("opencode/calls.js",)
_AGENT = r"^ *┃ +[\w-]+( [\w-]+)*?"  # its name, in the prompt box's last line
CUSTOM = Mode("custom", None, sign=_AGENT + " +· ", is_any_other=True)
APPROVALS = (  # the command palette switches them
    Mode("asks", "", sign=_AGENT + "(?<! auto) +· "),
    Mode("auto", "--auto", sign=_AGENT + " +auto +· ", raises=True),
)
RESUME = Resume(
    ("opencode", "--session"),
    kept=usages(
        "-m --model WORD, --agent WORD, --pure, --mini, --no-replay, --replay-limit WORD,"
        " --standalone"
    ),
    widening=("--auto",),
    dropped=usages(
        "-s --session WORD, -c --continue, --fork, --prompt WORD, --print-logs, --log-level WORD,"
        " --port WORD, --hostname WORD, --mdns, --mdns-domain WORD, --cors WORD..."
    ),
    private=("--server WORD",),
    bypasses=("--auto",),
    mode_groups=(
        (
            CUSTOM,
            Mode("saved plan", None, is_saved=True),
            Mode("plan", "--agent plan", sign=r"^ *┃ +Plan( auto)? · "),
            Mode("saved", None, is_saved=True),
            Mode("build", "--agent build", sign=r"^ *┃ +Build( auto)? · ", raises=True),
        ),
        APPROVALS,
    ),
    variables=(
        *ANY_PROVIDER,
        "OPENCODE_PERMISSION",
        "OPENCODE_*_CONTENT",
        "OPENCODE_DISABLE_PROJECT_CONFIG",
        "OPENCODE_CONFIG_PROJECT_DISABLE",
    ),
)


SPEC = Spec(
    name="opencode",
    label="OpenCode",
    reader=OpenCodeReader,
    programs=("opencode", "opencode.exe", ".opencode", "opencode2"),
    roles=(
        RoleRule(Role.HOSTED, subcommands=("serve", "web", "acp")),
        RoleRule(Role.HEADLESS, subcommands=("run",)),
    ),
    plugin_events="plugin.loaded dispose said reply.posted message.part.updated session.status"
    " session.error session.shown session.compacted experimental.session.compacting"
    " permission.asked permission.replied question.asked question.replied question.rejected",
    session_member="root",
    reads_title=True,
    log_format="opencode.log:FORMAT",
    screen=screen.RULES,
    layout=screen.LAYOUT,
    controls=screen.CONTROLS,
    name_in_title=r"OpenCode|OC \| (.+)",
    config_variables=("OPENCODE_CONFIG_DIR", "OPENCODE_CONFIG", "XDG_CONFIG_HOME", "XDG_DATA_HOME"),
    folders=("{OPENCODE_CONFIG_DIR}", "{XDG_CONFIG_HOME}/opencode", "{HOME}/.config/opencode"),
    install=(
        Shim("{folder}/plugins/claude-status.js", "opencode/opencode.js", _CALLS),
        Shim("{folder}/plugins/claude-status/tui.js", "opencode/opencode2.js", _CALLS),
    ),
    steps=(
        "Restart any open OpenCode. With any plugin present, version 1 next waits for npm to "
        "install @opencode-ai/plugin; offline, that holds its start up for about 70 s.",
    ),
    updates=Updates("upgrade"),
    resume=RESUME,
    manual=Manual(
        version="1.19.5, 2.2.5",
        shows="question plan failed retrying compacting interrupt activity window reset",
        notes={"plan": "✓ version 1", "shells": "✓ subagents; in version 2, commands too"},
        without_hooks="Turns, dialogs and failures, from its screen",
        left_to_you="Version 1: be online at its next start, or it waits about 70 s for npm",
    ),
)
