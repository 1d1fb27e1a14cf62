"""Claude Code's spec. Its reader and the rules for its screen have files of their own."""

from __future__ import annotations

from claude_status.agents.builtin._providers import ANTHROPIC, AWS, GOOGLE
from claude_status.agents.builtin.claude import screen, wakeups
from claude_status.agents.builtin.claude.reader import ClaudeReader
from claude_status.agents.checks import JsonSetting, StrictJson
from claude_status.agents.hooks import Hooks
from claude_status.agents.integration import OptionalSetting
from claude_status.agents.recipes import SharedHooks, group
from claude_status.agents.resuming import Mode, Resume, usages
from claude_status.agents.spec import Manual, Role, RoleRule, Sender, Spec
from claude_status.agents.updates import Updates, UpdateSettings

_FOOTER = r"^ *(-- \w+ -- *)?[⏸⏵]+ "  # in vim mode it starts with `-- INSERT --`
# Rules such as `Edit Bash(git *)`, and not a prompt that followed them.
_TOOLS = r"[\w*-]*|(([A-Z*]|mcp__)[\w*-]*(\([^()]*\))?([, ]+|$))+"

RESUME = Resume(
    ("claude", "--resume"),
    kept=usages(
        "--model WORD, --fallback-model WORD, --effort WORD, --agent WORD, --permission-mode WORD,"
        " --disallowedTools --disallowed-tools WORD..., --tools WORD..., --settings PATH,"
        " --setting-sources WORD, --strict-mcp-config, --restricted, --safe-mode, --bare,"
        " --disable-slash-commands, --no-chrome, --system-prompt-file PATH,"
        " --append-system-prompt-file PATH, --system-prompt-snapshot WORD,"
        " --exclude-dynamic-system-prompt-sections, --autocompact WORD, --betas WORD..., --brief,"
        " --verbose, --ide, --ax-screen-reader, --teammate-mode WORD, --advisor WORD,"
        " --thinking WORD, --thinking-display WORD, --max-thinking-tokens WORD,"
        " --proactivity WORD"
    ),
    widening=usages(
        "--dangerously-skip-permissions, --allow-dangerously-skip-permissions,"
        " --allowedTools --allowed-tools WORD..., --add-dir PATH..., --plugin-dir PATH,"
        " --mcp-config PATH..., --chrome, --channels WORD...,"
        " --dangerously-load-development-channels WORD..., --enable-auto-mode"
    ),
    dropped=usages(
        "-r --resume [WORD], -c --continue, --fork-session, --session-id WORD, --from-pr [WORD],"
        " --teleport [WORD], -n --name WORD, -w --worktree [WORD], --tmux, --file WORD...,"
        " -d --debug [WORD], --debug-file WORD, --prompt-suggestions [WORD],"
        " --rc --remote-control [WORD], --remote-control-session-name-prefix WORD, --init,"
        " --maintenance, --prefill WORD"
    ),
    private=usages(
        "--system-prompt WORD, --append-system-prompt WORD, --agents WORD, --plugin-url WORD"
    ),
    bypasses=("--dangerously-skip-permissions", "--permission-mode bypassPermissions"),
    storable_values=(
        ("--disallowed-tools", _TOOLS),
        ("--allowed-tools", _TOOLS),
        ("--tools", _TOOLS),
    ),
    mode_groups=(
        (
            Mode("plan", "--permission-mode plan", sign=_FOOTER + "plan mode on"),
            Mode("dontAsk", "--permission-mode dontAsk", sign=_FOOTER + "don.t ask on"),
            Mode(
                "default",
                "--permission-mode default",
                also=("--permission-mode manual",),
                sign=_FOOTER + r"manual mode on|^ *\? for shortcuts",
            ),
            Mode(
                "acceptEdits",
                "--permission-mode acceptEdits",
                sign=_FOOTER + "accept edits on",
                raises=True,
            ),
            Mode("auto", "--permission-mode auto", sign=_FOOTER + "auto mode on", raises=True),
            Mode(
                "bypassPermissions",
                "--dangerously-skip-permissions",
                also=("--permission-mode bypassPermissions",),
                sign=_FOOTER + "bypass permissions on",
                raises=True,
            ),
        ),
    ),
    new_session_flag="--session-id",
    logged_mode=r'^\{"type": ?"permission-mode", ?"permissionMode": ?"(\w+)"',
    moved_to=r'^\{"type": ?"continued-in",.*"continuedInSessionId": ?"([\w-]+)"',
    message=r'^\{"parentUuid"',
    variables=(
        *ANTHROPIC,
        *AWS,
        *GOOGLE,
        "CLAUDE_CODE_SKIP_*_AUTH",
        "CLAUDE_CODE_*SANDBOX*",
        "CLAUDE_CODE_SHELL_PREFIX",
        "CLAUDE_CODE_SUBPROCESS_ENV_SCRUB",
        "CLAUDE_CODE_RESTRICTED",
        "CLAUDE_CODE_SAFE_MODE",
        "CLAUDE_CODE_SIMPLE",
    ),
)

_WAITS_FOR_RESET = r"^ *Continuing\s+(?:automatically|shortly)(?![\s\S]*^─{8})"  # below the box
_SETTINGS = "{folder}/settings.json"
_ALL_SETTINGS = (_SETTINGS, ".claude/settings.json", ".claude/settings.local.json")
_NO_HOOKS = "all hooks are off, so its badges rest on its status file"
_DISABLE = "env.CLAUDE_STATUS_DISABLE"
_REMOTE_CONTROL = OptionalSetting(
    name="remote-control",
    label="Remote Control",
    does="lets you drive every Claude Code session from claude.ai and the Claude app."
    " Those sessions then go through Anthropic's service",
    member="remoteControlAtStartup",
    step="It takes a claude.ai login, and counts from each Claude Code's next start.",
)
_RELEASES = "https://downloads.claude.ai/claude-code-releases/{channel}"
_UPDATE_SETTINGS = UpdateSettings(
    server_file="remote-settings.json",
    users_file="settings.json",
    mac_profile="com.anthropic.claudecode.plist",
    managed_folders=("/etc/claude-code", "/Library/Application Support/ClaudeCode"),
    managed_files=("managed-settings.d/*.json", "managed-settings.json"),
    off_variable="DISABLE_UPDATES",
    channel_member="autoUpdatesChannel",
    channels=("stable",),
    maximum_member="requiredMaximumVersion",
)

SPEC = Spec(
    name="claude",
    label="Claude Code",
    reader=ClaudeReader,
    programs=("claude", "claude.exe"),
    packages=("@anthropic-ai/claude-code/cli", "/claude/versions/"),
    roles=(
        RoleRule(Role.TEAMMATE, ("--agent-id",)),
        RoleRule(Role.HEADLESS, ("-p", "--print"), variables={"CLAUDE_CODE_ENTRYPOINT": "sdk*"}),
        RoleRule(Role.HEADLESS, variables={"CLAUDE_CODE_SESSION_ATTENDED": "0", "TMUX_PANE": "?*"}),
        RoleRule(Role.HOSTED, variables={"CLAUDE_CODE_SESSION_ATTENDED": "0"}),
        RoleRule(Role.HOSTED, variables={"CLAUDE_JOB_DIR": "?*", "TMUX_PANE": ""}),  # 2.1.220
    ),
    viewer_commands=("agents", "attach"),
    list_title=r"(?:.* · )?claude agents",
    hooks=(
        Hooks("SessionStart SessionEnd UserPromptSubmit Stop StopFailure Notification"),
        Hooks("PermissionRequest", waits=True),
        Hooks("Elicitation ElicitationResult"),
        Hooks("SubagentStart SubagentStop PreCompact PostCompact"),
        # Claude pays for starting each hook, async or not, so an ordinary tool call has none.
        Hooks(
            "PostToolUse", "AskUserQuestion|ExitPlanMode|CronCreate|CronDelete|Agent|SendMessage"
        ),
    ),
    plugin_events="PostToolUseFailure",  # the shell plugin's hooks pass it on, as the verb `busy`
    pid_variable="CLAUDE_PID",
    log_member="transcript_path",
    ignores=Sender("CURSOR_VERSION", ("cursor_version",)),  # Cursor, which has hooks of its own
    sets_title=True,
    name_in_title=r"[^\w\s~/] (?:Claude Code|(.+))",
    log_markers=(
        b"[Request interrupted",
        b'"turn_duration"',
        b'"isApiErrorMessage"',
        b'"queue-operation"',
        b'"end_turn"',
        b"Stop hook feedback",
        b'"tool_use"',
        b'"tool_result"',
        b'"call-started"',
        b'"hook_permission_decision"',
        b'"local_command"',
        b'"promptSource"',
        b'"compact_boundary"',
        b"Set model to",
        b"Usage limit reached",
        b"Automatic continue",
        b"teammate",
    ),
    log_format="claude.log:FORMAT",
    screen=screen.RULES,
    layout=screen.LAYOUT,
    controls=screen.CONTROLS,
    status_files="{folder}/sessions",
    domain_member="pidDomain",
    start_member="procStart",  # 2.1.220 names no domain
    config_variables=("CLAUDE_CONFIG_DIR",),
    profile_mark=".claude.json",
    folders=("{CLAUDE_CONFIG_DIR}", "{HOME}/.claude"),
    install=(SharedHooks(_SETTINGS, group({"timeout": 5})),),
    steps=(),
    plugin_pattern=r'"tmux-claude-status@[^"]*"\s*:\s*true',
    least_version="2.1.113",  # an older version may not know every event, and then runs no hook
    checks=(
        JsonSetting(_ALL_SETTINGS, "disableAllHooks", (True,), "warning", _NO_HOOKS),
        JsonSetting(_ALL_SETTINGS, _DISABLE, ("1", 1), "broken", "our hooks are off"),
        StrictJson(_SETTINGS),
    ),
    optional_settings=(_REMOTE_CONTROL,),
    updates=Updates("update", _RELEASES, _UPDATE_SETTINGS),
    resume=RESUME,
    unsaved=(
        (r"(?:draft|›) stashed *$", "it has a stashed draft"),
        (_WAITS_FOR_RESET, "it will go on when its usage limit resets"),
    ),
    last_wakeup=wakeups.last_wakeup,
    manual=Manual(
        version="2.1.358",
        shows="question plan failed retrying compacting shells loop interrupt activity"
        " window reset",
        without_hooks="Turns, dialogs and shells, from its status file and transcript",
    ),
)
