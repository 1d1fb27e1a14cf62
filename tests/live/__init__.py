"""Real agents against mock APIs. Run it with scripts/test-live.

driver.py    a throwaway home, a private tmux server, and the marks that read the badge
mock.py      the API server and its script of replies; wire/ speaks each protocol
agents/      one profile per agent: package, configuration, keys and screens
scenarios/   what the user does, and what the badge must say
features/    scenarios for our other commands; any module there is found
answers/     the walk of answers, which is judged by what the API and the disk get
"""

from live.driver import REPO, Session
from live.registry import scenario

__all__ = ["REPO", "Session", "scenario"]
