"""Shows a menu for each argument in turn, as an agent does: `menu_agent.py LOG COMMAND...`

It notes each answer in LOG, and draws the next menu only once the file LOG.go exists.
"""

import os
import re
import sys
import time
import tty

CHOICES = ("Yes", "No", "Type something.")


def keys():
    while True:
        typed = re.sub(r"\x1b\[20[01]~", "", os.read(0, 4096).decode())
        yield from re.findall(r"(?s)\x1b[\[O].|.", typed)


def ask(command, pressed):
    pointer, text = 0, ""
    while True:
        labels = [*CHOICES[:2], text or CHOICES[2]]
        menu = [f"{' ❯'[n == pointer]} {n + 1}. {label}" for n, label in enumerate(labels)]
        cursor = "" if text else f"\033[{len(CHOICES[2])}D"
        print(f"\033[H\033[2J{command}\nProceed?", *menu, sep="\n", end=cursor, flush=True)
        key = next(pressed)
        if key in "\r\n":
            return labels[pointer]
        if key == "\x1b":
            return "Escape"
        if key.startswith("\x1b"):
            pointer = (pointer + {"A": -1, "B": 1}.get(key[-1], 0)) % len(CHOICES)
        elif pointer == 2:
            text += key


log, *commands = sys.argv[1:]
tty.setcbreak(0)
sys.stdout.reconfigure(line_buffering=False)  # so that nobody sees half a frame
pressed = keys()
for command in commands:
    answer = ask(command, pressed)
    with open(log, "a") as answers:
        print(f"{command}: {answer}", file=answers)
    while not os.path.exists(f"{log}.go"):
        time.sleep(0.005)
print("\033[H\033[2JWorking", flush=True)
time.sleep(600)
