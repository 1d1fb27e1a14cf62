"""`diff`, judged by what the real agents did to a checkout."""

import json
import re

from live import scenario
from live.agents.claude import bash
from live.mock import CLOSING, call

COMMIT = "git -c user.name=T -c user.email=t@example.com commit -qam Work"
CONFIG = "".join(f"setting_{number} = {number}\n" for number in range(9))


def seed(s):
    s.write("project/config.py", CONFIG)
    s.write("project/notes.txt", "committed\n")
    s.run("sh", "-c", f"git add -A && {COMMIT}")
    s.write("project/notes.txt", "committed\nthe user's\n")


def row_in(s, pane):
    return next(row for row in json.loads(s.cli("list", "--json"))["agents"] if row["pane"] == pane)


def changed_lines(s, pane, *flags):
    return re.findall(r"^(?:[-+](?![-+])|# ).*", s.cli("diff", "--pane", pane, *flags), re.M)


@scenario(needs="shell")
def diff_of_a_command(s):
    s.write("project/job.sh", f"echo more >>notes.txt; {COMMIT}; echo new >new.txt\n")
    seed(s)
    s.start()
    s.send("shell")
    if "permission" in s.profile.screens:
        s.expect("question", "permission")
        s.press("approve")
    s.finish()
    assert (lines := changed_lines(s, s.pane)) == ["+new", "+more"], lines
    count = {"files": 2, "added": 2, "removed": 0}
    s.wait(lambda: row_in(s, s.pane)["changes"] == count, "count on the row", 10)
    s.turn()
    assert changed_lines(s, s.pane) == []
    assert changed_lines(s, s.pane, "--all") == ["+new", "+more"]


@scenario("claude", exact=True)
def diff_of_two_in_one_checkout(s):
    """No dialog slows them, so each edit comes as early as it can."""

    def edit(number, value):
        file = {"file_path": str(s.project / "config.py")}
        change = {"old_string": f"= {number}\n", "new_string": f"= {value}\n"}
        return [call("Read", file), call("Edit", {**file, **change})]

    s.mock.script["quick"] = [bash("echo quick >>notes.txt"), CLOSING]
    s.mock.script["first"] = [*edit(1, "'first'"), CLOSING]
    s.mock.script["second"] = [*edit(2, "'second'"), bash("echo 1 >made.txt"), CLOSING]
    seed(s)
    allowed = ("--allowedTools", "Edit,Bash")
    s.start(*allowed)
    first = s.pane
    s.turn("quick")
    assert (lines := changed_lines(s, first)) == ["+quick"], lines
    held = s.send("first")
    s.streaming()
    second = s.new_window()
    s.start(*allowed)
    s.turn("second")
    s.pane = first
    s.finish(tag=held)
    doubt = "# Not attributed: made.txt"
    for pane, number, word in ((first, 1, "first"), (second, 2, "second")):
        own = [doubt, f"-setting_{number} = {number}", f"+setting_{number} = '{word}'"]
        assert (lines := changed_lines(s, pane)) == own, lines
    other = row_in(s, second)["id"]
    s.wait(lambda: row_in(s, first)["overlaps"] == [other], "overlap", 10)
    assert row_in(s, second)["overlap_files"] == ["config.py"]
    s.run("sh", "-c", COMMIT)
    s.wait(lambda: row_in(s, first)["overlaps"] == [], "end of the overlap", 20)
    s.prompt("/exit")
    s.pane = second
    s.prompt("/clear")
    s.wait(lambda: not list(s.home.glob(".local/state/*/*/changes/*")), "end of the copies", 30)
