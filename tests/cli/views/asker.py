"""Asks about each argument in turn, and takes any key as the answer: `asker.py LOG COMMAND...`

It draws the next dialog only when the file LOG.go exists, as a slow agent would.
"""

import os
import sys
import time
import tty

log, *commands = sys.argv[1:]
tty.setcbreak(0)
for command in commands:
    print(f"\033[H\033[2J{command}\nProceed?\n❯ 1. Yes\n  2. No", flush=True)
    key = os.read(0, 1).decode()
    with open(log, "a") as answers:
        print(key, command, file=answers)
    while not os.path.exists(f"{log}.go"):
        time.sleep(0.005)
time.sleep(600)
