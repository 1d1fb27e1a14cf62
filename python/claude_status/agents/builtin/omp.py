"""Oh My Pi: Pi's extension events and some of its own, or without them its title."""

from __future__ import annotations

import os
import re

from claude_status.agents import call_asks
from claude_status.agents.builtin._providers import ANY_PROVIDER
from claude_status.agents.builtin.pi import screen
from claude_status.agents.builtin.pi.reader import LOG_MARKERS, PiReader
from claude_status.agents.builtin.pi.spec import SHARED_EVENTS
from claude_status.agents.payloads import brief, describe_tool, text
from claude_status.agents.reader import Events, Json
from claude_status.agents.recipes import Shim
from claude_status.agents.resuming import Resume, usages
from claude_status.agents.spec import Manual, Role, RoleRule, Spec
from claude_status.agents.titles import ASKS, BUSY, RESTS, SILENT
from claude_status.agents.updates import Updates
from claude_status.core import events as ev
from claude_status.core.asks import Ask, Part, Style
from claude_status.core.reasons import Reason

_JOB = "job"
_PATCHED_FILE = re.compile(r"^\[(.+)#\w+\]$", re.MULTILINE)

RESUME = Resume(
    ("omp", "--resume"),
    kept=usages(
        "--model WORD, --models WORD, --smol WORD, --slow WORD, --plan WORD, --provider WORD,"
        " --thinking WORD, --service-tier WORD, --profile WORD, --approval-mode WORD,"
        " --config PATH, --cwd PATH, --session-dir WORD, --tools WORD, --no-tools, --no-lsp,"
        " --no-pty, --hook PATH, -e --extension WORD, --no-extensions, --skills WORD, --no-skills,"
        " --no-rules, --max-time WORD, --advisor, --prewalk, --no-prewalk, --prewalk-into WORD,"
        " --hide-thinking, --no-title, --allow-home"
    ),
    widening=("--auto-approve --yolo", "--add-dir PATH", "--plugin-dir PATH"),
    dropped=("-r --resume [WORD]", "-c --continue", "--from-claude", "--from-codex"),
    private=("--api-key WORD", "--system-prompt WORD", "--append-system-prompt WORD"),
    bypasses=("--auto-approve", "--approval-mode yolo"),
    variables=(*ANY_PROVIDER, "PI_PROFILE", "OMP_AUTH_*"),
)


class OhMyPiReader(PiReader):
    last_call: str = ""  # what the last tool call wants
    continues: bool = False  # the run has ended, but a background job will start another
    ended_at: float = 0.0

    def needs_title(self) -> bool:
        return super().needs_title() or bool(self.facts.tasks)

    def read_hook(self, event: str, payload: Json) -> Events:
        call, tool = text(payload, "toolCallId"), text(payload, "toolName")
        if not self.session_id:
            yield ev.DialogClosed()  # what the title showed until now
        yield from super().read_hook(event, payload)
        self._drop_folder_name()
        if event == "agent_start":
            yield from self.begin(ev.TaskEnded(_JOB))
        elif event == "agent_end":
            self.ended_at = self.now
            self.continues = payload.get("willContinue") is True
            if not self.continues:
                yield from self.settle()
        elif event == "auto_retry_start":
            yield ev.Retrying(text(payload, "errorMessage"))
        elif event == "tool_execution_start":
            self.last_call = brief(describe_tool(tool, payload.get("args")))
            yield ev.Recovered()
            if tool == "ask":
                yield ev.DialogOpened(call, Reason.QUESTION, self.last_call)
        elif event == "tool_approval_requested":
            self.last_call = brief(describe_tool(tool, payload.get("args")))
            yield ev.DialogOpened(call, Reason.PERMISSION, self.last_call)
            self.note_ask(call, ev.MAIN, _ask_of(tool, payload.get("input")))
        elif event in ("tool_approval_resolved", "tool_execution_end"):
            yield ev.DialogClosed(call or None)

    def compaction(self, event: str, payload: Json) -> Events:
        # `session.compacting` also fires for a summary made in the background of a turn.
        manual = not self.facts.working and self.now > self.ended_at + 1
        if event == "auto_compaction_start" or (event == "session.compacting" and manual):
            event = "session_before_compact"
        elif event == "auto_compaction_end":
            event = "session_compact"
        return super().compaction(event, payload)

    def settle(self) -> Events:
        if self.continues and self.stop_reason == "error":
            return  # the retry is still to come
        if self.continues and self.stop_reason:
            yield ev.TaskStarted(_JOB)
        yield from super().settle()

    def take_name_from(self, pane_title: str) -> None:
        super().take_name_from(pane_title)
        self._drop_folder_name()

    def _drop_folder_name(self) -> None:
        """Until the conversation has a name, the pane's title has the folder's."""
        if self.title == os.path.basename(self.cwd):
            self.title = ""

    def read_title(self, title: str) -> str:
        found = re.match(r"π (\S)( |$)", title)
        if not found:
            return SILENT
        # `!` stays after an approval, until the tool ends, so hooks know better.
        if found[1] == "!" and not self.agent.has_hooks:
            return ASKS
        return RESTS if found[1] == ">" else BUSY

    def _dialogs_left_to_screen(self) -> list[ev.DialogOpened]:
        """The title keeps its `!` after an approval, so without hooks the screen must tell."""
        return super()._dialogs_left_to_screen() if self.agent.has_hooks else [*self.facts.dialogs]

    def ending(self) -> Events:
        if self.facts.working:  # /compact runs under a title at rest
            yield from super().ending()

    def on_timer(self, name: str) -> Events:
        if name == "title" and self.title_says == RESTS:
            yield ev.TaskEnded(_JOB)  # the job was cancelled, or it would have started a run
        yield from super().on_timer(name)


def _ask_of(tool: str, arguments: object) -> Ask | None:
    """An edit is a patch in a form of its own, which names each file in brackets."""
    patch = text(arguments, "input")
    if tool == "edit" and (files := _PATCHED_FILE.findall(patch)):
        return Ask(f"Edit {', '.join(files)}", [Part(Style.DIFF, patch)], file=files[0])
    return call_asks.of_call(tool, arguments)


SPEC = Spec(
    name="omp",
    label="Oh My Pi",
    reader=OhMyPiReader,
    programs=("omp",),
    packages=("@oh-my-pi/pi-coding-agent/",),
    roles=(RoleRule(Role.HEADLESS, flags=("-p", "--print"), subcommands=("acp",)),),
    plugin_events=f"{SHARED_EVENTS} session_switch session_branch session.compacting"
    " auto_compaction_start auto_compaction_end auto_retry_start tool_execution_start"
    " tool_execution_end tool_approval_requested tool_approval_resolved",
    log_member="log",
    log_markers=LOG_MARKERS,
    log_format="pi.log:FORMAT",
    reads_title=True,
    screen=screen.OMP_RULES,
    layout=screen.OMP_LAYOUT,
    controls=screen.OMP_CONTROLS,
    name_in_title=r"π \S (.+)",
    config_variables=("PI_CODING_AGENT_DIR", "PI_CONFIG_DIR", "OMP_PROFILE"),
    profile_variables=("OMP_PROFILE", "PI_PROFILE"),
    folders=(
        "{HOME}/{PI_CONFIG_DIR}/profiles/{profile}/agent",
        "{HOME}/.omp/profiles/{profile}/agent",
        "{PI_CODING_AGENT_DIR}",
        "{HOME}/{PI_CONFIG_DIR}/agent",
        "{HOME}/.omp/agent",
    ),
    install=(Shim("{folder}/extensions/claude-status-omp.ts", "pi/pi.js"),),
    updates=Updates("update"),
    resume=RESUME,
    manual=Manual(
        version="18.2.3",
        shows="question failed retrying compacting shells interrupt activity window",
        left_to_you="Run `setup` once for each profile",
    ),
)
