"""A flag that we do not know holds a conversation at a restore, so each new one is reported."""

import re

from claude_status.agents import built_in
from claude_status.agents.flags import only_flags
from live import scenario

# Flags that we leave unknown: they start no conversation in a pane, or are right to hold one.
COMMON = (
    "--help --version --list-models --input-format --output-format --json-schema "
    "--include-partial-messages"
)
OTHERS = {
    "claude": "--allow-account-switch --background --bg --cloud --desktop --environment "
    "--forward-subagent-text --include-hook-events --max-budget-usd "
    "--no-session-persistence --permission-prompts --replay-user-messages",
    "codex": "--cloud --env --worktree",
    "copilot": "--attachment --connect --environment-compute-id --environment-host "
    "--extension-sdk-path --no-eager-powershell-resolution --share --share-gist "
    "--silent --trust-folder",
    "gemini": "--delete-session --list-extensions --list-sessions",
    "grok": "--worktree --worktree-ref",
    "kilo": "",
    "kimi": "",
    "omp": "--alias --export --external-thinking --mode --no-session --plan-yolo "
    "--plan-yolo-into --print-thoughts",
    "opencode": "--completions --wizard",
    "pi": "--export --mode --no-session --print",
    "qwen": "--channel --chat-recording --input-file --json-fd --json-file --list-extensions "
    "--max-tool-calls --max-wall-time --openai-logging --openai-logging-dir "
    "--restore-ask-user-question --telemetry --telemetry-log-prompts "
    "--telemetry-otlp-endpoint --telemetry-otlp-protocol --telemetry-outfile "
    "--telemetry-target --worktree",
    "vibe": "--check-upgrade --max-price --max-tokens --max-turns --output --output-dir --setup "
    "--worktree",
}


@scenario(*OTHERS)
def flags_are_known(s):
    spec = built_in()[s.profile.agent]
    usage = re.sub(r"\x1b\[[\d;]*m", "", s.run(*spec.resume.command[:-1], "--help", check=False))
    # Only the start of an option's line: its description can name other programs' flags.
    heads = re.findall(r"(?m)^ {1,8}((?:-[\w-]+(?: [A-Z_]+)?,? +)*--[a-zA-Z][\w-]*)", usage)
    listed = {name for head in heads for name in re.findall(r"--[\w-]+", head)}
    assert "--help" in listed or len(listed) > 5, f"no flags in its help:\n{usage}"
    headless = {flag for rule in spec.roles for flag in rule.flags}
    unknown = {name for name in listed if not only_flags(spec.resume, [name])[0].treatment}
    new = unknown - headless - {*COMMON.split(), *OTHERS[spec.name].split()}
    assert not new, f"flags that {spec.name}'s spec does not know: {' '.join(sorted(new))}"
