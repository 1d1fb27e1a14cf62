"""Which states are right, by the screen and by what the mock and the user know.

It shares nothing with the product, whose screen rules it must be able to prove wrong.
The first row that holds decides:

    a permission or question            question
    a menu, over a held reply           running, or compacting if that reply is a summary
    a menu, and nothing has happened    what was right before it opened
    a retry                             error
    a compaction                        compacting
    a turn                              running; also error, if its last request was refused
    the prompt box, after a failure     error
    the prompt box, background work     shells
    the prompt box, after an answer     done; a compaction counts as one
    the prompt box, otherwise           idle: fresh, cleared, interrupted or denied

At the prompt box two more things widen that. A prompt or a compaction that was taken back may leave
no mark on the screen, so idle is right too. A command that still runs, though the screen does not
say so, makes shells right too. Any other screen, or one that the mock contradicts, is not judged.
"""

import re
from typing import NamedTuple

_ASKING_SUBAGENTS = ("agent_asks", "two_dialogs")  # a menu keeps their dialogs off the screen


class Known(NamedTuple):
    """What is known apart from the screen."""

    request: str = ""  # the main agent's newest: "turn" or "summary"
    tag: str = ""  # of that request
    fate: str = ""  # of that request; see mock.Exchange
    subagent: bool = False  # one of them waits for a reply
    job: bool = False  # a command of the agent's still runs
    escaped: bool = False  # Esc has followed the last input
    input_arrived: bool = False  # a request has followed it
    before_menu: frozenset = frozenset()  # empty if anything has happened since


class Verdict(NamedTuple):
    scene: str  # permission, question, menu, turn, rest or unknown
    states: frozenset = frozenset()  # empty if it cannot be judged


def judge(looks, screen, known):
    screen = screen.replace("\N{NO-BREAK SPACE}", " ")

    def shows(pattern):
        return bool(pattern and re.search(pattern, screen, re.MULTILINE))

    is_held = known.fate == "open"
    if shows(looks.permission):
        return _verdict("permission", "question")
    if shows(looks.question):
        return _verdict("question", "question")
    if shows(looks.menu):
        if is_held and known.tag.startswith(_ASKING_SUBAGENTS):
            return _verdict("menu", "running", "question")
        if is_held:
            return _verdict("menu", "compacting" if known.request == "summary" else "running")
        return Verdict("menu", known.before_menu)
    if not shows(looks.prompt_box) or shows(looks.hung):
        return Verdict("unknown")
    if shows(looks.retrying):
        return Verdict("turn") if is_held else _verdict("turn", "error")
    if shows(looks.compacting):
        return _verdict("turn", "compacting")
    if shows(looks.turn):
        if is_held and known.request == "summary":
            return _verdict("turn", "compacting")
        if known.fate == "refused":
            return _verdict("turn", "running", "error")
        return _verdict("turn", "running")
    if is_held:
        return Verdict("turn")
    if looks.draft(screen).startswith("/"):  # the list of commands can hide the conversation
        return Verdict("rest")
    states = _outcomes(looks, screen, known)
    if shows(looks.background) or known.subagent:
        states = {"error" if state == "error" else "shells" for state in states}
    elif known.job and states != {"error"}:
        states.add("shells")
    return _verdict("rest", *states)


def _verdict(scene, *states):
    return Verdict(scene, frozenset(states))


def _outcomes(looks, screen, known):
    """How the last turn ended. The ending that is lowest on the screen tells."""
    if known.request == "turn" and known.fate == "dropped":
        return {"done", "idle"} if f"Finished {known.tag}." in screen else {"idle"}
    endings = {"done": looks.finished, "idle": looks.interrupted, "error": looks.failed}
    found = [
        (match.end(), state)
        for state, pattern in endings.items()
        if pattern
        for match in re.finditer(pattern, screen, re.MULTILINE)
    ]
    _, state = max(found, default=(0, "idle"))
    since_prompt = screen.rpartition(f"do:{known.tag}")[2]
    if known.escaped and known.input_arrived and known.fate == "refused":  # Esc, too late or not
        has_failed = looks.failed and re.search(looks.failed, since_prompt, re.MULTILINE)
        return {"idle", "error"} if state == "error" or has_failed else {"idle"}
    is_taken_back = known.escaped and f"do:{known.tag}" in looks.draft(screen)
    if is_taken_back or (known.escaped and not known.input_arrived) or known.fate == "dropped":
        return {state, "idle"}
    return {state}
