"""Kilo: a fork of OpenCode 1, with the same plugin, events and screen."""

from __future__ import annotations

from claude_status.agents.builtin._providers import ANY_PROVIDER
from claude_status.agents.builtin.opencode import screen
from claude_status.agents.builtin.opencode import spec as opencode
from claude_status.agents.resuming import Mode
from claude_status.agents.spec import Manual, Role, RoleRule, Spec

RESUME = opencode.RESUME._replace(
    command=("kilo", "--session"),
    widening=("--auto --yolo --dangerously-skip-permissions",),
    bypasses=("--dangerously-skip-permissions",),
    # It is resumed in the folder that it worked in, which is the worktree.
    dropped=(*opencode.RESUME.dropped, "--cloud-fork", "--worktree WORD"),
    mode_groups=(
        (
            opencode.CUSTOM,
            Mode("ask", "--agent ask", sign=r"^ *┃ +Ask +(auto +)?· "),
            Mode("plan", "--agent plan", sign=r"^ *┃ +Plan +(auto +)?· "),
            Mode("code", "--agent code", sign=r"^ *┃ +Code +(auto +)?· ", raises=True),
        ),
        opencode.APPROVALS,
    ),
    variables=(
        *ANY_PROVIDER,
        "KILO_API_*",
        "KILO_ORG_ID",
        "KILO_PERMISSION",
        "KILO_*_CONTENT",
        "KILO_DISABLE_PROJECT_CONFIG",
    ),
)

SPEC = Spec(
    name="kilo",
    label="Kilo",
    reader=opencode.SPEC.reader,
    programs=("kilo", "kilocode", ".kilo"),
    roles=(
        RoleRule(Role.HOSTED, subcommands=("serve", "daemon", "acp")),
        RoleRule(Role.HEADLESS, subcommands=("run",)),
    ),
    plugin_events=opencode.SPEC.plugin_events,
    session_member="root",
    reads_title=True,
    log_format="opencode.log:KILO",
    # Behind ssh nothing on its screen tells it from OpenCode, so it is listed as that.
    screen=tuple(rule._replace(identifies=False) for rule in screen.RULES),
    layout=screen.LAYOUT,
    controls=screen.CONTROLS,
    name_in_title=r"(?:\W )?Kilo CLI(?: \| (.+))?",
    config_variables=("KILO_CONFIG_DIR", "KILO_CONFIG", "XDG_CONFIG_HOME", "XDG_DATA_HOME"),
    folders=("{KILO_CONFIG_DIR}", "{XDG_CONFIG_HOME}/kilo", "{HOME}/.config/kilo"),
    install=opencode.SPEC.install[:1],
    resume=RESUME,
    manual=Manual(
        version="7.7.7",
        shows="question plan failed retrying compacting interrupt activity window reset",
        notes={"shells": "✓ subagents"},
        without_hooks=opencode.SPEC.manual.without_hooks,
    ),
)
