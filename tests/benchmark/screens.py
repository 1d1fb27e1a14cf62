"""Stand-ins that also draw Claude's screens, so that the screen rules have their real work."""

from pathlib import Path

from support.fleet import Fleet

FOLDER = Path(__file__).parents[1] / "screens/claude"
SCREENS = {
    "idle": "at_rest.fresh",
    "running": "running.text",
    "question": "permission.command",
    "done": "at_rest.done",
    "error": "failed.api_400",
}
_CLEAR = "\x1b[H\x1b[2J"


class DrawingFleet(Fleet):
    def __init__(self, server, count):
        super().__init__(server, count)
        panes = server("list-panes", "-aF", "#{pane_id} #{pane_tty}").splitlines()
        self._terminals = dict(pane.split() for pane in panes)
        self._frames = 0
        for agent in self.agents:
            self.draw(agent)

    def step(self, agent=None):
        agent = agent or self.random.choice(self.agents)
        super().step(agent)
        self.draw(agent)

    def draw(self, agent):
        """No two frames are alike."""
        self._frames += 1
        text = (FOLDER / f"{SCREENS[self.expected[agent]]}.45.txt").read_text(encoding="utf-8")
        lines = [f"frame {self._frames}", *text.rstrip().splitlines()[-28:]]
        with open(self._terminals[agent.pane], "w", encoding="utf-8") as terminal:
            terminal.write(_CLEAR + "\n".join(lines))
