"""A menu that follows the arrows, and has a text field: `chooser.py LOG`

After an answer it draws the same menu again, as an agent does that repeats a command.
"""

import os
import sys
import tty

tty.setcbreak(0)
sys.stdout.reconfigure(line_buffering=False)  # so that nobody sees half a frame
pointer, text = 0, ""
while True:
    labels = ["Yes", "No", text or "Type something"]
    menu = [f"{'❯' if n == pointer else ' '} {n + 1}. {label}" for n, label in enumerate(labels)]
    print("\033[H\033[2Jrm -rf build\nProceed?", *menu, sep="\n", flush=True)
    keys = os.read(0, 999).decode()
    if keys in ("\n", "\033"):
        with open(sys.argv[1], "a") as log:
            print(labels[pointer] if keys == "\n" else "Esc", file=log)
        pointer, text = 0, ""
    elif keys in ("\033[A", "\033[B"):
        pointer += 1 if keys == "\033[B" else -1
    elif pointer == 2:
        text += keys
