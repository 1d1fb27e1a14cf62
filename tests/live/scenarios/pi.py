"""Scenarios that only Pi and Oh My Pi have."""

import json

from live import scenario
from live.driver import SHELL_PROMPT


@scenario("pi", needs="trust")
def trust(s):
    s.write("project/.pi/settings.json", {})
    s.see(SHELL_PROMPT)
    s.prompt("pi")
    s.expect("question", "trust", within=3)
    s.key("Enter")
    s.expect("idle", "ready", within=3)
    s.turn()


@scenario("omp")
def setup_wizard(s):
    config = json.loads((s.home / ".omp/agent/config.yml").read_text())
    config["startup"]["setupWizard"] = True
    s.write(".omp/agent/config.yml", config)
    s.see(SHELL_PROMPT)
    s.prompt("OMP_SKIP_SETUP= omp")
    s.expect("question", "Setup step", within=3)
    s.key("C-c")
    s.see_gone("Setup step")
    s.expect("idle", "▶", within=3)
