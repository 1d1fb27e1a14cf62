"""Cursor's CLI, from its docs and other projects' reports: this has not been run.

No hook tells of a dialog, so the screen does. Cursor runs Claude Code's hooks as well, which
Claude's spec ignores. One event that Cursor does not know makes it ignore its whole file of hooks.
"""

from __future__ import annotations

from claude_status.agents.hooks import Hooks
from claude_status.agents.payloads import brief, text
from claude_status.agents.reader import Events, Json
from claude_status.agents.recipes import SharedHooks
from claude_status.agents.resuming import Resume
from claude_status.agents.spec import Manual, Role, RoleRule, Sender, Spec
from claude_status.agents.table_reader import TableReader
from claude_status.screen.rules import ScreenRule, Sign


class CursorReader(TableReader):
    """Cursor's last words come in a hook of their own, before `stop` or just after."""

    def read_hook(self, event: str, payload: Json) -> Events:
        if event == "afterAgentResponse":
            if self.facts.working:
                self.last_words = brief(text(payload, "text"))
            else:
                yield from self.add_late_words(text(payload, "text"))
            return
        words, self.last_words = self.last_words, ""
        yield from super().read_hook(event, {**payload, "last_words": words})


# Cursor appends the payload to a command as a here-document, which the braces give to all of ours.
_ENTRY = {"command": "{ {command}; }", "timeout": 5}
_LAST_CHOICE = r"\(esc or n( or p)?\)\W*\Z"
_FOOTER = r".*(\n.*){0,5}\Z"

SPEC = Spec(
    name="cursor",
    label="Cursor CLI",
    reader=CursorReader,
    programs=("cursor-agent",),
    packages=("/cursor-agent/versions/",),
    interpreters="(cursor-)?agent",  # its launcher starts Node under the name that the user typed
    roles=(
        RoleRule(
            Role.HEADLESS,
            flags=("-p", "--print"),
            subcommands=("acp", "mcp", "status", "models", "update", "worker", "worker-server"),
        ),
    ),
    hooks=(
        Hooks("sessionStart", means="session started"),
        Hooks("beforeSubmitPrompt", means="turn started"),
        Hooks("afterAgentResponse"),
        Hooks("stop", means="interrupted", when="status=aborted"),
        Hooks("stop", means="turn failed", when="status=error"),
        Hooks("stop", means="turn ended", detail="last_words"),
    ),
    session_member="conversation_id",
    says_goodbye=False,
    # The editor runs the same hooks. Its versions are like 3.12.30, and the CLI's are dates.
    ignores=Sender("CURSOR_VERSION", value="?.*"),
    screen=(
        ScreenRule(
            "trust",
            Sign.START_DIALOG,
            r"\[a\] Trust this workspace[\s\S]{0,200}\[q\] Quit[^→]{0,250}\Z",
            "Trust this workspace?",
            identifies=False,
        ),
        ScreenRule(
            "approval",
            Sign.PERMISSION,
            r"^(?P<detail>(Run|Write to) this [\w\s]{1,20}\?)[\s\S]{0,600}" + _LAST_CHOICE,
            identifies=False,
        ),
        ScreenRule("choices", Sign.PERMISSION, _LAST_CHOICE, identifies=False),
        ScreenRule("turn", Sign.RUNNING, r"ctrl\+c to stop" + _FOOTER, identifies=False),
        ScreenRule("prompt", Sign.AT_REST, r"^→ Add a follow-up$" + _FOOTER, identifies=False),
    ),
    sets_title=True,
    config_variables=("CURSOR_CONFIG_DIR",),
    folders=("{HOME}/.local/share/cursor-agent",),  # the editor alone also makes ~/.cursor
    install=(SharedHooks("{HOME}/.cursor/hooks.json", _ENTRY, head={"version": 1}),),
    resume=Resume(
        ("cursor-agent", "--resume"),
        kept=("--model WORD", "--mode WORD", "--plan", "--sandbox WORD", "--workspace PATH"),
        widening=("--approve-mcps", "--trust"),
        dropped=("--resume [WORD]", "--continue"),
        # The user can switch --force off inside a session, and we would not know.
        private=("-f --yolo --force", "--api-key WORD", "-H --header WORD"),
        variables=("CURSOR_API_*", "CURSOR_AUTH_TOKEN", "CURSOR_DATA_DIR"),
    ),
    manual=Manual(shows="question failed interrupt"),
)
