"""Finds the profiles in agents/ and the scenarios in scenarios/ and features/."""

import importlib
import pkgutil
from dataclasses import dataclass
from pathlib import Path

SCENARIOS = []


@dataclass
class Scenario:
    name: str
    play: object
    agents: tuple
    needs: str
    ci: bool
    exact: bool
    options: dict

    def fits(self, profile):
        names = {profile.name} if self.exact else {profile.name, profile.agent}
        if self.agents and not names & set(self.agents):
            return False
        if self.name in profile.unfit:
            return False
        return not self.needs or self.needs in profile.tools or self.needs in profile.screens


def scenario(*agents, needs="", ci=False, exact=False, **options):
    """Register a function of an open Session, in which no agent runs yet.

    It runs for the named agents (default: all) whose profile has the tool or screen `needs`.
    `exact` leaves out other versions of those agents. `ci` puts it in the --ci subset.
    Other options go to the Session.
    """

    def register(play):
        SCENARIOS.append(Scenario(play.__name__, play, agents, needs, ci, exact, options))
        return play

    return register


def modules_in(folder):
    found = pkgutil.iter_modules([str(Path(__file__).parent.joinpath(*folder.split(".")))])
    return [importlib.import_module(f"live.{folder}.{module.name}") for module in found]


def profiles():
    return {each.name: each for module in modules_in("agents") for each in module.PROFILES}


def scenarios():
    modules_in("scenarios")
    modules_in("features")
    return SCENARIOS
