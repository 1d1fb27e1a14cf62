"""A stand-in that starts from a shell and can be resumed. It is the agent that it is named for.

It obeys the lines typed at it. As `claude` it says why it exits; as `gemini` it says goodbye with
no reason; as `vibe` it says none; as `copilot` it sends no hook before its first prompt.
"""

import json
import os
import signal
import subprocess
import sys
import time
import uuid

KIND, HOME = os.path.basename(sys.argv[0]), os.environ["HOME"]
PROMPT = {"claude": "UserPromptSubmit", "gemini": "BeforeAgent", "copilot": "userPromptSubmitted"}
resumed = sys.argv[sys.argv.index("--resume") + 1] if "--resume" in sys.argv else ""
session = resumed or str(uuid.uuid4())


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
    with open(f"{HOME}/notes", "a") as notes:
        print(json.dumps({**facts, "config": os.environ.get("CLAUDE_CONFIG_DIR")}), file=notes)


def leave(reason):
    for number in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    if KIND in ("claude", "gemini"):
        hook("SessionEnd", reason=reason if KIND == "claude" else "exit")
    elif KIND == "copilot":
        hook("sessionEnd", reason="user_exit")  # whatever the cause
    os._exit(0)


def obey(line):
    global session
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
