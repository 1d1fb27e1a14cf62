"""Asks as OpenCode does and then as Aider does, and notes the answers: `typing_agent.py LOG`"""

import sys
import time
import tty

MENU = "Proceed?\n  1. Red\n  2. Type your own answer"
PLACEHOLDER = "Type your own answer"


def show(text):
    print(f"\033[H\033[2J{text}", end="", flush=True)


def note(answer):
    with open(sys.argv[1], "a") as answers:
        print(answer, file=answers)


def read_line(before, placeholder=""):
    show(f"{before}\0337{placeholder}\0338\033[?25h")
    text = ""
    while (key := sys.stdin.read(1)) not in "\r\n":
        text += key
        show(before + text)
    return text


tty.setcbreak(0)
show(f"{MENU}\033[?25l")
note("Red" if sys.stdin.read(1) == "1" else read_line(f"{MENU}\n     ", PLACEHOLDER))
note(read_line("Run it? (Y)es/(N)o [Yes]: "))
show("Working")
time.sleep(600)
