"""A day's round: six real agents, each reviewed and answered from the dashboard alone.

Three share a checkout, and their first turns overlap. With --keep, `screens/` in the home has
what the user saw.
"""

import json
import re
import time
from contextlib import ExitStack
from itertools import count

from live import registry, scenario
from live.agents import claude
from live.answers.manners import MANNERS
from live.features.dashboard import READING, YES, open_dashboard, require, type_at_once
from live.mock import Mock, Reply, call

FILES = {
    "config.py": "TIMEOUT = 5\n"
    + "".join(f"OPTION_{n} = {n}\n" for n in range(12))
    + "RETRIES = 1\n",
    "app.py": "def main():\n    return 'old name'\n",
    "guide.md": "# Guide\nTo be written.\n",
    "mine.txt": "The user's notes.\n",
}
UNASKED = ("--allowedTools", "Bash,Edit,Write")
REPORT = """## Result

| Test | Outcome |
|---|---|
| `test_sum` | passes |
| `test_power` | **fails**: 2**8 + 3**2 is not 264 |

1 of 2 tests still fails."""
QUESTION = "I raised the retries, and added the module. Should I keep the old default for staging?"


class Desk:
    """The session's agents, of several kinds. Each kind has its own mock API."""

    def __init__(self, s, undo):
        self.s, self.panes, self.kinds = s, {}, {}
        self.mocks = {"claude": s.mock}
        self.dashboard, self._serial = None, count(1)
        self.folders = {name: s.home / name for name in ("project", "billing", "export", "schema")}
        for folder in self.folders.values():
            self._commit_files(folder)
        state = json.loads((s.home / ".claude.json").read_text())
        trusted = {str(each): {"hasTrustDialogAccepted": True} for each in self.folders.values()}
        s.write(".claude.json", {**state, "projects": trusted})
        for kind in ("codex", "opencode"):
            self._add_kind(registry.profiles()[kind], undo)

    def _commit_files(self, folder):
        for name, text in FILES.items():
            self.s.write(folder / name, text)
        settings = [("config", "user.name", "A"), ("config", "user.email", "a@example.com")]
        for words in [("init", "-q"), *settings, ("add", "."), ("commit", "-qm", "Start")]:
            self.s.run("git", "-C", folder, *words)
        self.s.write(folder / "mine.txt", "The user's own, uncommitted work.\n")

    def _add_kind(self, profile, undo):
        s = self.s
        s.profile, s.mock = profile, Mock(profile)
        self.mocks[profile.name] = s.mock
        undo.callback(s.mock.close)
        s.env["PATH"] = f"{profile.bin}:{s.env['PATH']}"
        profile.seed(s)
        if profile.stop_daemons:
            undo.callback(profile.stop_daemons, s)
        s.cli("setup", profile.agent, "--yes")
        for name, value in s.env.items():
            s.tmux("set-environment", "-g", name, value)

    def start(self, name, kind, folder, *args):
        s = self.s
        s.profile, s.mock = registry.profiles()[kind], self.mocks[kind]
        s.pane = s.tmux("new-window", "-dP", "-F#{pane_id}", "-c", self.folders[folder])
        s.start(*args)
        self.panes[name], self.kinds[name] = s.pane, kind

    def script(self, name, word, *replies):
        self.mocks[self.kinds[name]].script[word] = replies

    def edit(self, name, folder, file, old, new):
        return MANNERS[self.kinds[name]].edit(str(self.folders[folder] / file), old, new)

    def release(self, name, word):
        self.mocks[self.kinds[name]].gate(word).set()

    def reached(self, name, word, requests):
        mock = self.mocks[self.kinds[name]]
        self.s.wait(lambda: mock.asked(word) >= requests, f"request {requests} of {word}")

    def wait_for_state(self, name, state):
        badge = ("display-message", "-p", "-t", self.panes[name], "#{@claude_status}")
        self.s.wait(lambda: self.s.tmux(*badge) == state, f"{state} for {name}")

    # At the dashboard

    def see(self, pattern):
        self.s.see(pattern)
        screen = self.s.tmux("capture-pane", "-ep", "-t", self.s.pane)
        self.s.write(f"screens/{next(self._serial):02}.txt", screen + "\n")

    def keys(self, *names):
        self.s.tmux("send-keys", "-t", self.s.pane, *names)

    def resize(self, width):
        self.s.tmux("resize-window", "-t", self.s.pane, "-x", width, "-y", 40)

    def select(self, name):
        place = self.s.tmux("display-message", "-p", "-t", self.panes[name], "main:#I")
        self.keys("C-u")
        type_at_once(self.s, f"/{place}")
        self.s.see(rf"(?m)^─ .*{place}\b.* 1/1")
        self.keys("C-u")
        self.s.see_gone("of 6 agents")

    def review(self, name, changed, said, without=("mine.txt",), whole=False):
        """Ends on the page of its turns."""
        self.select(name)
        self.keys("C-d", *["a"] * whole)
        self.see(r"(All changes|Latest turn): ")
        own = self.s.screen().partition("Not attributed")[0]
        require(self.s, re.search(changed, own, re.DOTALL), f"{name}'s diff lacks {changed!r}")
        require(self.s, not any(text in own for text in without), f"{name}'s diff has {without}")
        self.keys("C-t")
        self.see(rf"(?s)Turns · .*{said}")

    def answer(self, keys, seeing="Next prompt", outcome="Sent to"):
        self.keys("Right")
        self.s.see(rf"(?s)typing into.*{seeing.removeprefix('(?m)')}".replace("(?s)", "(?sm)"))
        time.sleep(READING)
        type_at_once(self.s, keys)
        self.see(outcome)
        self.back()

    def back(self):
        self.keys("Escape")
        self.s.see(r"\? help")

    def prompt(self, name, text):
        self.select(name)
        self.answer(f"{text}\r")


def start_six(desk):
    desk.start("login", "claude", "project", *UNASKED)
    desk.start("search", "claude", "project", *UNASKED)
    desk.start("manual", "codex", "project")
    desk.start("billing", "claude", "billing")
    desk.start("export", "opencode", "export")
    desk.start("schema", "claude", "schema", *UNASKED)
    open_dashboard(desk.s, "6 agents", width=160, height=40)


def share_a_checkout(desk):
    """Three turns overlap. Edit calls say whose a change is, and nothing does for a shell's."""
    first = desk.edit("login", "project", "config.py", "TIMEOUT = 5", "TIMEOUT = 30")
    shell = claude.bash("echo built > build.log")
    desk.script("login", "timeout", *first, Reply(calls=shell.calls, held=True), Reply(REPORT))
    second = desk.edit("search", "project", "config.py", "RETRIES = 1", "RETRIES = 4")
    module = {"file_path": str(desk.s.project / "search.py"), "content": "def find():\n    pass\n"}
    desk.script("search", "retries", *second, call("Write", module), Reply(QUESTION, held=True))
    third = desk.edit("manual", "project", "guide.md", "To be written.", "Run it.\nThen wait.")
    desk.script("manual", "guide", *third, Reply("The guide is written.", held=True, tokens=84_000))
    turns = [("login", "timeout", 3), ("search", "retries", 4), ("manual", "guide", 2)]
    for name, word, requests in turns:
        desk.prompt(name, f"Please see to the {word}. do:{word}")
        desk.reached(name, word, requests)
        rename(desk, name)
    for name, word, _ in turns:
        desk.release(name, word)
        desk.wait_for_state(name, "done")
    desk.see(r"(?s)shares config.py.*shares config.py")
    desk.see(r"2 files \+3 −1")
    desk.see(r"8\d%")
    others = ("mine.txt", "build.log")
    desk.review("login", r"\+ TIMEOUT = 30", r"│ fails: 2\*\*8 \+ 3\*\*2", (*others, "RETRIES = 4"))
    desk.keys("C-d")
    desk.see(r"Not attributed.*\n +build.log")
    desk.back()
    desk.review("search", r"\+ RETRIES = 4.*search.py", "for staging", (*others, "TIMEOUT = 30"))
    desk.script("search", "keep", Reply("Kept."))
    desk.answer("Yes, keep it. do:keep\r")
    desk.wait_for_state("search", "done")
    desk.review("manual", r"\+ Then wait", "guide is written", (*others, "config.py"))


def edit_by_shell_and_commit(desk):
    """Alone in the checkout now, so the shell's edit is its own, though it is committed."""
    command = "sed -i 's/old name/new name/' app.py && git commit -qm Rename app.py guide.md"
    desk.script("manual", "commit", MANNERS["codex"].shell(command), Reply("Committed."))
    desk.answer("Rename it, and commit. do:commit\r")
    desk.wait_for_state("manual", "question")
    desk.select("manual")
    desk.answer("1", YES)
    desk.wait_for_state("manual", "done")
    desk.resize(45)
    desk.review("manual", r"\+ +return 'new name'", "Committed", ("guide.md", "config.py"))
    desk.back()
    desk.review("manual", r"new name.*Then wait", "(?:do:guide.*)Committed", whole=True)
    desk.back()
    desk.resize(80)
    desk.script("login", "fix", Reply("Both pass."))
    desk.prompt("login", "Fix the other test. do:fix")
    desk.reached("login", "fix", 1)


def queue_and_park(desk):
    edit = desk.edit("export", "export", "app.py", "old name", "exported")
    desk.script("export", "csv", *edit, Reply("It exports now.", held=True))
    desk.script("export", "later", Reply("And it is tested."))
    desk.prompt("export", "Add the export. do:csv")
    desk.reached("export", "csv", 3)
    rename(desk, "export")
    for text in ("Never mind this. do:withdrawn", "Then test it. do:later"):
        desk.select("export")
        desk.answer(f"{text}\r", "when its turn has ended", "Queued for")
    desk.see("2 queued")
    desk.keys("C-f")
    desk.see(r"▌ +Never mind this")
    desk.keys("x")
    desk.see("Withdrawn: Never mind")
    desk.back()
    desk.select("login")
    desk.keys("C-w")
    desk.see(r"▌.* export")
    desk.keys("Enter")
    desk.see("until export has finished")
    desk.release("export", "csv")
    desk.reached("export", "later", 1)
    desk.s.see_gone("until export")
    desk.wait_for_state("export", "done")
    require(desk.s, "withdrawn" not in str(desk.mocks["opencode"].requests), "it was sent")
    desk.review("export", r"\+ +return 'exported'", "exports now.*is tested", whole=True)
    desk.back()


def answer_dialogs(desk):
    script = "sed -i 's/OPTION_3 = 3/OPTION_3 = 33/' config.py && printf '\\0\\1' > rates.bin"
    desk.script("billing", "rates", claude.bash(script), Reply("The rates are in."))
    edit = desk.edit("schema", "schema", "app.py", "old name", "red")
    desk.script("schema", "colour", *edit, claude.ASK, Reply("It stays red."))
    desk.prompt("billing", "Update the rates. do:rates")
    desk.prompt("schema", "Pick a colour. do:colour")
    for name in ("billing", "schema"):
        desk.wait_for_state(name, "question")
        rename(desk, name)
    desk.review("schema", r"\+ +return 'red'", "Pick a colour")  # in the middle of its turn
    desk.answer("1", r"1\. Red")
    desk.select("billing")
    desk.answer("1", YES)
    for name in ("billing", "schema"):
        desk.wait_for_state(name, "done")
    desk.review("billing", r"\+ OPTION_3 = 33.*rates.bin \(binary", "rates are in")
    desk.back()


def rename(desk, name):
    desk.select(name)
    type_at_once(desk.s, f"\x0e{name}\r")  # Ctrl-N first
    desk.s.see(rf"(?m)^─ {name} ")


@scenario("claude", exact=True)
def working_day(s):
    profile, mock = s.profile, s.mock
    if not all(registry.profiles()[kind].installed() for kind in ("codex", "opencode")):
        require(s, False, "it needs Codex and OpenCode: run with --install")
    with ExitStack() as undo:
        undo.callback(vars(s).update, profile=profile, mock=mock)
        desk = Desk(s, undo)
        start_six(desk)
        share_a_checkout(desk)
        edit_by_shell_and_commit(desk)
        queue_and_park(desk)
        answer_dialogs(desk)
        for width in (160, 80, 45):
            desk.resize(width)
            desk.see(rf"(?m)^─.{{{width - 6}}} \d/6$")
