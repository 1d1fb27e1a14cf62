"""Runs every check, in order."""

from claude_status.core.errors import UserError
from claude_status.setup.doctor import (
    Finding,
    Findings,
    agents,
    alerts,
    away,
    options,
    tmux,
    tracker,
    user_agents,
)
from claude_status.system import paths


def examine(test_alert: bool) -> Findings:
    """tmux is checked first: the round trip can start a tracker, which would mend its wiring."""
    basics = [*tracker.check_program(), *tracker.check_state_folder()]
    yield from basics
    try:
        yield from tmux.check_tmux()
    except UserError as error:
        fix = "check that the server runs; after upgrading tmux, restart it"
        yield Finding("tmux", "broken", str(error), fix)
    yield from options.check_config_file()
    report = None
    if all(finding.level != "broken" for finding in basics):
        try:
            report = tracker.round_trip()
        except UserError as error:
            fix = f"read {paths.state('tracker.log')}; deleting its folder gives a fresh tracker"
            yield Finding("tracker", "broken", str(error), fix)
        else:
            yield from tracker.check_tracker(report)
    yield from user_agents.check_files(report.get("slow_patterns", []) if report else [])
    yield from agents.check_agents(report["agents"] if report else [])
    if test_alert:
        yield from alerts.send_test_alert()
    yield from away.check_away(test_alert)
