"""Pi's spec."""

from __future__ import annotations

from claude_status.agents.builtin._providers import ANY_PROVIDER
from claude_status.agents.builtin.pi import screen
from claude_status.agents.builtin.pi.reader import LOG_MARKERS, PiReader
from claude_status.agents.recipes import Shim
from claude_status.agents.resuming import Resume, usages
from claude_status.agents.spec import Manual, Spec

RESUME = Resume(
    ("pi", "--session"),
    kept=usages(
        "--provider WORD, --model WORD, --models WORD, --thinking WORD, --session-dir WORD,"
        " --agent-dir PATH, -t --tools WORD, -xt --exclude-tools WORD, -nt --no-tools,"
        " -nbt --no-builtin-tools, -e --extension WORD, -ne --no-extensions, --no-mcp,"
        " --skill PATH, -ns --no-skills, --prompt-template PATH, -np --no-prompt-templates,"
        " -nc --no-context-files, -na --no-approve, --theme WORD, --use-theme WORD, --no-themes,"
        " --tui-mode WORD, --offline"
    ),
    widening=("-a --approve",),
    dropped=usages(
        "--session WORD, --session-id WORD, --fork WORD, -c --continue, -r --resume,"
        " -n --name WORD, --verbose"
    ),
    private=("--api-key WORD", "--system-prompt WORD", "--append-system-prompt WORD"),
    variables=ANY_PROVIDER,
    hides_flags=True,
)


SHARED_EVENTS = (  # with Oh My Pi
    "session_start session_compact session_shutdown before_agent_start agent_start agent_end"
    " after_provider_response"
)

SPEC = Spec(
    name="pi",
    label="Pi",
    reader=PiReader,
    programs=("pi",),
    packages=("@earendil-works/pi-coding-agent/dist/", "@mariozechner/pi-coding-agent/dist/"),
    plugin_events=f"{SHARED_EVENTS} agent_settled session_before_compact session_compact_failed"
    " ui_prompt_start ui_prompt_end",
    log_member="log",
    log_markers=LOG_MARKERS,
    sets_title=True,
    log_format="pi.log:FORMAT",
    screen=screen.PI_RULES,
    layout=screen.PI_LAYOUT,
    controls=screen.PI_CONTROLS,
    name_in_title=r"π - (?:(.+) - )?.*",  # the folder comes last
    config_variables=("PI_CODING_AGENT_DIR",),
    folders=("{PI_CODING_AGENT_DIR}", "{HOME}/.pi/agent"),
    install=(Shim("{folder}/extensions/claude-status-pi.ts", "pi/pi.js"),),
    resume=RESUME,
    manual=Manual(
        "0.73.1, 1.10.0", "question failed retrying compacting interrupt activity window"
    ),
)
