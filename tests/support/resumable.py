"""A stand-in that starts from a shell and can be resumed. It is the agent that it is named for.

It obeys the lines typed at it. As `claude` it says why it exits; as `gemini` it says goodbye with
no reason; as `vibe` it says none; as `copilot` it sends no hook before its first prompt.
"""

import json
import os
import signal
import subprocess
import sys
import termios
import time
import uuid
from contextlib import suppress

KIND, HOME = os.path.basename(sys.argv[0]), os.environ["HOME"]
PROMPT = {"claude": "UserPromptSubmit", "gemini": "BeforeAgent", "copilot": "userPromptSubmitted"}
BOXES = {
    "claude": "{rule}\n❯{}\n{rule}\n",
    "gemini": "{rule}\n Shift+Tab to accept edits\n >{}\n",
    "copilot": " ~\n{rule}\n❯{}\n{rule}\n / commands\n",
}
resumed = sys.argv[sys.argv.index("--resume") + 1] if "--resume" in sys.argv else ""
given = sys.argv[sys.argv.index("--session-id") + 1] if "--session-id" in sys.argv else ""
session = resumed or given or str(uuid.uuid4())
has_box = False


def hook(event, **fields):
    ids = {"session_id": session, "sessionId": session, "cwd": os.getcwd()}
    if KIND == "claude":
        ids["transcript_path"] = f"{HOME}/{session}.jsonl"
    subprocess.run(
        [os.environ["STAND_IN_HOOK"], KIND, event],
        input=json.dumps({**ids, **fields}).encode(),
        env={**os.environ, "CLAUDE_PID": str(os.getpid())} if KIND == "claude" else None,
        start_new_session=True,
    )


def note(what):
    facts = {"what": what, "session": session, "pid": os.getpid(), "argv": sys.argv[1:]}
    facts |= {"cwd": os.getcwd(), "pane": os.environ["TMUX_PANE"]}
    if what == "launched":
        facts |= {"env": dict(os.environ), "niceness": os.nice(0), "umask": os.umask(0o077)}
        os.umask(facts["umask"])
    with open(f"{HOME}/notes", "a") as notes:
        print(json.dumps({**facts, "config": os.environ.get("CLAUDE_CONFIG_DIR")}), file=notes)


def set_line_mode(is_on):
    modes, bits = termios.tcgetattr(0), termios.ICANON | termios.ECHO
    modes[3] = modes[3] | bits if is_on else modes[3] & ~bits
    termios.tcsetattr(0, termios.TCSANOW, modes)


def leave(reason):
    for number in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    if KIND in ("claude", "gemini"):
        hook("SessionEnd", reason=reason if KIND == "claude" else "exit")
    elif KIND == "copilot":
        hook("sessionEnd", reason="user_exit")  # whatever the cause
    if has_box:
        with suppress(termios.error):  # its pane may have closed
            set_line_mode(True)
    os._exit(0)


def obey(line):
    global session, has_box
    if line == "prompt":
        open(f"{HOME}/{session}.jsonl", "a").close()
        if KIND == "copilot":
            os.makedirs(f"{HOME}/.copilot/session-state/{session}", exist_ok=True)
            open(f"{HOME}/.copilot/session-state/{session}/events.jsonl", "a").close()
        hook(PROMPT.get(KIND, "pre_tool"), prompt="the secret prompt")
    elif line == "finish":
        hook("Stop", last_assistant_message="the secret answer")
    elif line == "ask":
        hook("PermissionRequest", tool_name="Bash", tool_input={"command": "the secret command"})
    elif line.startswith("mode "):
        hook("UserPromptSubmit", permission_mode=line.split()[1])
    elif line == "shift-tab":
        print("  ⏸ plan mode on (shift+tab to cycle)", flush=True)
    elif line.startswith("box"):  # a prompt box, with the rest of the line in it
        set_line_mode(False)
        has_box = True
        print(
            "\033[2J" + BOXES.get(KIND, BOXES["claude"]).format(line[3:], rule="─" * 20),
            end="",
            flush=True,
        )
    elif line.startswith("footer "):
        print(line[7:], flush=True)
    elif line.startswith("messy"):  # as Codex: it dies of SIGTERM, and leaves its screen as it is
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        print("\033[?1049h" if "alternate" in line else "", end="\033[?1003h\033[>4;2m")
        obey("box")
        print("\033[2A", end="", flush=True)
    elif line == "background":
        hook("Stop", background_tasks=[{"type": "shell", "id": "1", "status": "running"}])
    elif line == "wakeup":
        hook("Stop", session_crons=[{"recurring": True}])
    elif line == "start":
        hook("SessionStart", source="resume")
    elif line == "nest":
        subprocess.run([sys.argv[0]], input=b"prompt\n")
    elif line == "/clear":
        hook("SessionEnd", reason="clear")
        session = str(uuid.uuid4())
        hook("SessionStart", source="clear")
    elif line == "/exit":
        leave("prompt_input_exit")


for number in (signal.SIGHUP, signal.SIGTERM):
    signal.signal(number, lambda *_: leave("other"))
if "--version" in sys.argv:
    sys.exit(print("2.1.358"))
note("launched")
while resumed and os.path.exists(f"{HOME}/hold"):
    time.sleep(0.05)
if resumed and os.path.exists(f"{HOME}/broken"):
    sys.exit("No conversation found")
note("ready")
if KIND in ("claude", "gemini"):
    hook("SessionStart", source="resume" if resumed else "startup")
try:
    for line in sys.stdin:
        obey(line.strip())
        note(line.strip())
except OSError:
    pass
leave("prompt_input_exit" if os.isatty(0) else "other")
