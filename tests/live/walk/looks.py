"""What the judge and the user must know of an agent. Each agent's is in agents/.

Read the patterns off the real program at 120 columns. Never copy one from the product's rules:
a mistake in both would pass unseen.
"""

import re
from dataclasses import dataclass

from live.registry import modules_in

ANSWER = r"Finished \w+-\d+\.|Nothing more to add"  # how the mock ends a turn
COMMON_PROMPTS = {"plain": 5, "silent": 2, "shell": 6, "question": 2, "fatal": 1, "flaky": 1}


@dataclass(frozen=True)
class Looks:
    """`^` and `$` match at each line. An empty pattern stands for what the agent never shows."""

    prompts: dict  # the weight of each of the mock's scripts
    prompt_box: str  # its group is what has been typed
    permission: str
    turn: str
    # The marks that a turn's ending leaves in the conversation.
    interrupted: str
    failed: str
    finished: str = ANSWER
    placeholder: str = ""  # what an empty prompt box says
    question: str = ""
    retrying: str = ""
    compacting: str = ""
    hung: str = ""  # the agent has hung by a fault of its own, and needs a fresh start
    background: str = ""
    menu: str = ""
    menu_command: str = ""  # opens that menu
    interrupt_pause: float = 0.0  # a second interrupt within this time would make it exit
    clear_leaves_work: bool = False  # it goes on off the screen, where the judge cannot follow
    never: tuple = ()  # moves of user.MOVES that make no sense in this agent

    def draft(self, screen):
        boxes = re.findall(self.prompt_box, screen, re.MULTILINE)
        text = boxes[-1].strip(" \N{NO-BREAK SPACE}\n┃") if boxes else ""
        return "" if self.placeholder and re.match(self.placeholder, text) else text


def looks_of(profile):
    """None if the agent has no walk."""
    found = {each.__name__.rpartition(".")[2]: each.LOOKS for each in modules_in("walk.agents")}
    return found.get(profile.name) or found.get(profile.agent)
