"""A spec describes an agent, as data. Its methods are the same for every agent.

In a template, `{NAME}` stands for a variable, `{folder}` for the agent's config folder and
`{label}` for its label.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from claude_status.agents.checks import Check
from claude_status.agents.flags import CommandLine, command_line
from claude_status.agents.hooks import Hooks
from claude_status.agents.integration import InstallContext, Integration, OptionalSetting
from claude_status.agents.payloads import Environment, Json, dig, text
from claude_status.agents.recipes import Recipe, edit_for, fill
from claude_status.agents.resuming import Resume
from claude_status.agents.updates import Updates
from claude_status.core.controls import Controls
from claude_status.core.fields import Fields, field
from claude_status.screen.layout import Layout
from claude_status.screen.rules import ScreenRule

_INTERPRETERS = ("node", "bun", "python", "deno")
_MAX_PROGRAM_WORDS = 7  # an interpreter, its flags and a script


def without_nix_suffix(path: str) -> str:
    """Nix moves a program to `.NAME-wrapped` or `.NAME-unwrapped`, and gives NAME to a launcher."""
    return (
        re.sub(r"(^|/)\.+([^/]+?)(-(un)?wrapped_*)+$", r"\1\2", path) if "wrapped" in path else path
    )


class Role(Enum):
    """How an agent's process relates to its pane."""

    OWNER = "owner"
    HEADLESS = "headless"  # has the pane only while no other agent does
    TEAMMATE = "teammate"  # has a pane, but works for another agent, which answers to the user
    HOSTED = "hosted"  # runs in a server, so the pane in its environment means nothing
    RELAYED = "relayed"  # runs elsewhere, and we see only its screen, through a program such as ssh


class RoleRule(NamedTuple):
    """A rule holds with any one of the flags or subcommands, or with all of the variables."""

    role: Role
    flags: tuple[str, ...] = ()
    subcommands: tuple[str, ...] = ()  # a nested subcommand is written "agent leader"
    variables: Mapping[str, str] = {}  # a glob for the value of each

    def holds(self, env: Environment, line: CommandLine) -> bool:
        globs = self.variables.items()
        if globs and all(fnmatchcase(env.get(name, ""), glob) for name, glob in globs):
            return True
        return bool(line.flags & set(self.flags) or line.subcommands & set(self.subcommands))


class Sender(NamedTuple):
    """The program that ran a hook sets this variable, or sends all of these members."""

    variable: str = ""
    members: tuple[str, ...] = ()
    value: str = "?*"  # a glob for the variable

    def fits(self, env: Environment, payload: Json) -> bool:
        has_members = bool(self.members) and all(member in payload for member in self.members)
        return has_members or fnmatchcase(env.get(self.variable, ""), self.value)


class Manual(NamedTuple):
    """What the tables in docs/agents.md say. Their other cells come from the rest of the spec."""

    version: str = ""  # that the spec was written for; empty if it follows only the docs
    # Any of: question plan failed retrying compacting shells loop interrupt activity
    # context (only the tokens used) window (those and the size) reset (of a usage limit)
    shows: str = ""
    notes: Mapping[str, str] = {}  # cells that say more than yes, under the same words
    without_hooks: str = ""  # what still shows, if that is more than a title can say
    left_to_you: str = ""


class Spec(Fields):
    name: str
    label: str
    reader: type | None = None  # a subclass of Reader, if TableReader is not enough

    # Its processes
    programs: tuple[str, ...] = ()  # command names, the usual one first
    helpers: tuple[str, ...] = ()  # the programs that run hooks for their parent
    packages: tuple[str, ...] = ()  # parts of a script's path that prove it is this agent
    interpreters: str = ""  # a pattern for what may run its script, besides Node, Python and so on
    roles: tuple[RoleRule, ...] = ()  # the first rule that holds decides; the default is OWNER
    viewer_commands: tuple[str, ...] = ()  # subcommands that only list or open hosted sessions
    list_title: str = ""  # a pattern for the whole pane title, while that list shows

    # Its hooks
    hooks: tuple[Hooks, ...] = ()
    plugin_events: str = ""  # events that come from a plugin and not from `hooks`, between spaces
    pid_variable: str = ""  # names the agent's pid to its hooks
    session_member: str = "session_id"  # of a payload
    subagent_member: str = ""  # is set in a subagent's payloads, whose session id is its own
    log_member: str = ""  # holds the path of the log
    says_goodbye: bool = True  # the agent has a hook for its own exit
    claims: Sender = field(default_factory=Sender)  # this agent, running another's hooks
    ignores: Sender = field(default_factory=Sender)  # another program that runs its hooks

    # Its other signals
    reads_title: bool = False
    title: tuple[ScreenRule, ...] = ()  # for TableReader
    sets_title: bool = False  # the agent sets a title that tells us no state
    # A pattern for the whole pane title. Its group is the conversation's name, which a match with
    # no group clears. Without a pattern, the reader may set its `title` from another signal.
    name_in_title: str = ""
    names_after_prompt: bool = False  # a conversation may be named after its first prompt
    log_markers: tuple[bytes, ...] = ()  # if any, other log lines are not parsed
    log_format: str = ""  # MODULE:NAME in builtin/, for `show` and `diff`; see log_format.py
    screen: tuple[ScreenRule, ...] = ()
    layout: Layout = field(default_factory=Layout)
    controls: Controls = field(default_factory=Controls)
    domain_member: str = ""  # of a status file: the machine and namespace that its pid is from
    start_member: str = ""  # of a status file: when its process started, in Linux's clock ticks
    status_files: str = ""  # a template for `status_folder`

    # Setting it up
    config_variables: tuple[str, ...] = ()  # copied from the agent's environment
    profile_variables: tuple[str, ...] = ()  # the first that exists is `{profile}` in `folders`
    # A file that the agent keeps in its folder only when the first config variable names it.
    profile_mark: str = ""
    folders: tuple[str, ...] = ("",)  # templates: the first with no unset variable counts
    install: tuple[Recipe, ...] = ()
    steps: tuple[str, ...] = ("Restart any open {label}.",)  # templates: what is left to the user
    plugin_pattern: str = ""  # in the first file of `install`, if our plugin brings the hooks
    least_version: str = ""  # an older version cannot take our hooks
    checks: tuple[Check, ...] = ()  # for `doctor`
    optional_settings: tuple[OptionalSetting, ...] = ()
    updates: Updates = field(default_factory=Updates)

    resume: Resume | None = None
    # What ending the agent would lose: a pattern for the screen, and what `restart` then says.
    unsaved: tuple[tuple[str, str], ...] = ()
    # Finds its last scheduled wakeup in its log, when it has no hooks.
    last_wakeup: Callable[[Iterable[bytes], float], float | None] | None = None
    manual: Manual = field(default_factory=Manual)

    @property
    def hook_by_event(self) -> dict[str, Hooks]:
        return {event: hooks for hooks in self.hooks for event in hooks.events.split()}

    @cached_property
    def events(self) -> set[str]:
        """The only events that its reader hears."""
        return {*self.hook_by_event, *self.plugin_events.split()}

    @property
    def hook_variables(self) -> set[str]:
        """What we need from a hook's environment. The pane is passed on for every agent."""
        names = {self.pid_variable, self.claims.variable, self.ignores.variable}
        if self.status_files:  # they must be found even where its environment cannot be read
            names.update(self.config_variables)
        names.update(name for rule in self.roles for name in rule.variables)
        return names - {"", "TMUX_PANE"}

    def recognises(self, argv: Sequence[str]) -> bool:
        """Whether a process is this agent. A shell script is, only with `interpreters`."""
        return self._own_word(argv) is not None

    def arguments(self, argv: Sequence[str]) -> list[str] | None:
        """What follows the interpreter and the program. None if this is another program."""
        index = self._own_word(argv[:_MAX_PROGRAM_WORDS])
        return None if index is None else list(argv[index + 1 :])

    def _own_word(self, argv: Sequence[str]) -> int | None:
        """The index of the script, or else of the program, that is this agent."""
        if not argv:
            return None
        name, scripts = os.path.basename(argv[0]), []
        is_other = bool(self.interpreters and re.fullmatch(self.interpreters, name))
        if name.lower().startswith(_INTERPRETERS) or (is_other and "-c" not in argv[:2]):
            scripts = [index for index, word in enumerate(argv) if index and word[:1] != "-"]
        for index in [*scripts[:1], 0]:
            is_named = os.path.basename(without_nix_suffix(argv[index])) in self.programs
            if is_named or any(part in argv[index] for part in self.packages):
                return index
        return None

    def role(self, env: Environment, argv: Sequence[str], *, exact: bool = True) -> Role:
        """Without `exact`, the words come from `ps`, and may be part of a prompt."""
        arguments = self.arguments(argv)
        if arguments is None:  # the agent runs under a name that we do not know
            arguments = list(argv[1:])
        line = command_line(self.resume or Resume(()), arguments, exact=exact)
        return next((rule.role for rule in self.roles if rule.holds(env, line)), Role.OWNER)

    def session_of(self, payload: Json) -> str:
        is_subagents = bool(self.subagent_member and dig(payload, *self.subagent_member.split(".")))
        return "" if is_subagents else text(payload, *self.session_member.split("."))

    def folder(self, env: Environment) -> str:
        """Where the agent keeps its settings."""
        profile = next((env[name] for name in self.profile_variables if name in env), "")
        values = {"HOME": "", **env, "profile": "" if profile == "default" else profile}
        for template in self.folders[:-1]:
            if all(values.get(name) for name in re.findall(r"\{(\w+)\}", template)):
                return fill(template, values)
        return fill(self.folders[-1], values)

    def status_folder(self, env: Environment) -> str:
        """Where each running agent keeps PID.json, whose versions go to on_status. Or empty."""
        return fill(self.status_files, {"folder": self.folder(env)})

    def integration(self, context: InstallContext) -> Integration:
        """What `setup` does for this agent."""
        folder = self.folder(context.env)
        values = {**context.env, "folder": folder, "label": self.label}
        edits = [
            edit_for(each, self.name, self.hook_by_event, context, values) for each in self.install
        ]
        steps = [fill(step, values) for step in self.steps]
        if not edits:
            steps = [
                f"At {event}, have it run: {context.command(self.name, event, hooks.reply)}"
                for event, hooks in self.hook_by_event.items()
            ]
        integration = Integration(folder, edits, steps)
        if self.plugin_pattern and re.search(self.plugin_pattern, context.read(edits[0].path)):
            return integration._replace(provided_by=f"the {self.label} plugin")
        return integration


SCRIPT = Spec("script", "script")  # of a state that `claude-status set` put on a pane
