"""What the harness must know of an agent, and where its program is kept."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path

CACHE = Path(
    os.environ.get("CLAUDE_STATUS_AGENTS")
    or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "claude-status/agents"
).resolve()

# Pressed in turn. A profile names only the ones that differ.
KEYS = {
    "approve": ["Enter"],
    "deny": ["Escape"],
    "answer": ["Enter"],
    "accept_plan": ["Enter"],
    "interrupt": ["Escape"],
}


@dataclass
class Gap:
    """The agent gives no signal here, so the badge says `shown` where the screen says `truth`."""

    scenario: str
    truth: str
    shown: str
    reason: str


@dataclass
class Profile:
    name: str  # on the command line, and the folder in the cache
    agent: str  # the program, and its name for `claude-status setup`
    wire: object  # a module of live.wire
    seed: object  # seed(session) writes the configuration and extends session.env
    screens: dict  # situation -> the pattern that shows it
    tools: dict  # script word -> the replies that come before the closing text
    npm: tuple = ()
    pypi: str = ""
    python: str = ">=3.12"  # for that package
    has_hooks: bool = True
    unfit: tuple = ()  # the names of scenarios for all agents that make no sense in this one
    args: tuple = ()
    keys: dict = field(default_factory=dict)
    plan_args: tuple = ()  # start in plan mode with these arguments...
    plan_command: str = ""  # ...or enter it with this command
    clear_command: str = "/clear"
    compact_command: str = "/compact"
    exit_command: str = "/exit"
    summary_prompt: str = "(?i)summar|handoff"  # how it asks the model to compact
    denial_ends_turn: bool = True
    gaps: tuple = ()
    is_latest: bool = False  # see `latest`
    on_start: object = None  # on_start(session) answers start-up dialogs
    stop_daemons: object = None

    def latest(self):
        """The same with the newest release, in a folder of its own."""
        npm = tuple(f"{name}@latest" for name in self.npm_names)
        return replace(self, npm=npm, pypi=self.pypi.partition("==")[0], is_latest=True)

    @property
    def npm_names(self):
        return [re.sub(r"(?<=.)@[^@/]+$", "", package) for package in self.npm]

    @property
    def folder(self):
        return CACHE / ("latest" if self.is_latest else "") / self.name

    @property
    def bin(self):
        return self.folder / ("bin" if self.pypi else "node_modules/.bin")

    def installed(self):
        return (self.bin / self.agent).exists()

    def install(self):
        folder = self.folder
        if self.pypi:
            commands = [
                ["uv", "venv", "--quiet", "--allow-existing", "--python", self.python, folder],
                ["uv", "pip", "install", "--quiet", "--upgrade", "--python", folder, self.pypi],
            ]
        else:
            # npm 12 runs only the install scripts that the project allows.
            folder.mkdir(parents=True, exist_ok=True)
            allowed = dict.fromkeys(self.npm_names, True)
            (folder / "package.json").write_text(json.dumps({"allowScripts": allowed}))
            commands = [["npm", "install", "--save-exact", "--prefix", folder, *self.npm]]
        for command in commands:
            subprocess.run(command, check=True, stdout=sys.stderr)
