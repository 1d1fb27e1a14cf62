"""What the tracker costs at rest, and whether it holds under load. This reads /proc."""

import os
import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

EVENTS_PER_SECOND = 200
SENDERS = 4  # one alone cannot start 200 hooks a second on a slow machine
SETTLE, REST = 30, 120
WORK = 60


def rest(fleet):
    """With agents that have finished, have failed or wait at a dialog."""
    for _ in range(len(fleet.agents) * 4):
        fleet.step()
    for agent in fleet.agents:
        while fleet.expected[agent] == "running":
            fleet.step(agent)
    fleet.wait_until_right()
    time.sleep(SETTLE)  # alerts, saves and screens for those events are no part of resting
    pids = fleet.sandbox.tracker_pid(), fleet.server.pid
    before, woken = sum(map(_cpu_seconds, pids)), _wake_ups(pids[0])
    time.sleep(REST)
    return {
        "rest_cpu_percent": (sum(map(_cpu_seconds, pids)) - before) / REST * 100,
        "rest_wake_ups_in_5_s": (_wake_ups(pids[0]) - woken) / REST * 5,
        "rest_memory_mb": _memory_mb(pids[0]),
    }


def at_work(fleet):
    """With every agent in a turn and its screen ever new: the most that screen rules can cost."""
    for agent in fleet.agents:
        while fleet.expected[agent] != "running":
            fleet.step(agent)
    fleet.wait_until_right()
    tracker, start = fleet.sandbox.tracker_pid(), time.monotonic()
    before = _cpu_seconds(tracker)
    while time.monotonic() < start + WORK:
        for agent in fleet.agents:
            fleet.draw(agent)
        time.sleep(0.5)
    used = _cpu_seconds(tracker) - before
    return {"all_at_work_cpu_percent": used / (time.monotonic() - start) * 100}


def soak(fleet, seconds, faults=()):
    """A steady stream of events. With `faults`, one begins every four seconds and lasts two."""
    memory, disk, undo = [], [], None
    start = time.monotonic()
    with ThreadPoolExecutor(SENDERS) as senders:
        for second in range(int(seconds)):
            if not faults:
                memory.append(_memory_mb(fleet.sandbox.tracker_pid()))
                disk.append(_disk_mb(fleet.sandbox.state))
            elif second % 4 == 1:
                undo = faults[second // 4 % len(faults)](fleet)
            elif second % 4 == 3 and undo:
                undo = undo() and None
            list(senders.map(partial(_send, fleet, start + second), range(SENDERS)))
    rate = int(seconds) * EVENTS_PER_SECOND / (time.monotonic() - start)
    if undo:
        undo()
    fleet.step()
    with suppress(AssertionError):
        fleet.wait_until_right()
    figures = {
        "events_per_second": rate,
        "slowest_hook_ms": max(fleet.hook_times) * 1000,
        "events_lost": abs(fleet.lost()),
        "wrong_badges": len(fleet.wrong_badges()),
    }
    if faults:
        return {**figures, "extra_trackers": abs(len(fleet.sandbox.trackers()) - 1)}
    fifth = len(memory) // 5
    for name, samples in (("memory", memory), ("disk", disk)):
        figures[f"{name}_mb_second_fifth"] = max(samples[fifth : 2 * fifth])
        figures[f"{name}_mb_last_fifth"] = max(samples[-fifth:])
    return figures


def _send(fleet, start, sender):
    """A second's share of events, to agents of its own, so that each agent's stay in order."""
    for count in range(sender, EVENTS_PER_SECOND, SENDERS):
        time.sleep(max(0, start + count / EVENTS_PER_SECOND - time.monotonic()))
        fleet.step(fleet.random.choice(fleet.agents[sender::SENDERS]))


def _cpu_seconds(pid):
    """Its own time and that of the children that it has waited for."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def _wake_ups(pid):
    """How often any of its threads has gone to sleep."""
    statuses = (file.read_text() for file in Path(f"/proc/{pid}/task").glob("*/status"))
    return sum(int(re.search(r"\nvoluntary_ctxt_switches:\s+(\d+)", s)[1]) for s in statuses)


def _memory_mb(pid):
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def _disk_mb(folder):
    total = 0
    for file in folder.rglob("*"):
        with suppress(FileNotFoundError):
            total += file.stat().st_size
    return total / 1e6
