"""A made-up agent, as docs/adding-an-agent.md describes it. Each line typed at it is a step."""

import json
import os
import subprocess
import sys

HOME = os.environ["HOME"]
SESSION = "nest" + "".join(filter(str.isdigit, os.path.basename(os.getcwd())))
STEPS = {  # what it then shows, and the hook that it runs
    "work": ("Thinking (esc to stop)", "Prompt", {}),
    "ask": ("Allow make clean? [y/n]", "Approval", {"tool": {"command": "make clean"}}),
    "y": ("Running (esc to stop)", "", {}),
    "finish": ("wren> ", "Stop", {"last_message": "All clean."}),
    "cancel": ("wren> ", "Stop", {"status": "cancelled"}),
}


def run_hooks(event, payload):
    try:
        with open(f"{HOME}/.{os.path.basename(sys.argv[0])}/settings.json") as stream:
            groups = json.load(stream)["hooks"].get(event, [])
    except FileNotFoundError:
        return
    for group in groups:
        text = json.dumps({"session_id": SESSION, **payload})
        subprocess.run(group["hooks"][0]["command"], shell=True, input=text.encode())


with open(f"{HOME}/launches", "a") as launches:
    print(*sys.argv[1:], file=launches)
run_hooks("Start", {})
print("wren> ", end="", flush=True)
for line in sys.stdin:
    shown, event, payload = STEPS.get(line.strip(), (line.strip(), "", {}))
    print(shown, end="", flush=True)
    run_hooks(event, payload)
