"""`attach` in real terminals. Of tmux-resurrect, only what `attach` relies on is played here."""

import os
import re
import shlex
import signal
import subprocess
import sys
from contextlib import ExitStack
from types import SimpleNamespace
from unittest import mock

import pytest

from claude_status.core.conversations import Entry
from claude_status.restore.resume import probes, resurrect
from claude_status.restore.resume.restorer import Restorer
from support.desk import BASH
from support.waiting import wait_equal, wait_for

CLIENTS = "#{client_tty} #{session_name}"
RESTORE = """#!/bin/bash
echo ran >>~/restores
last_resurrect_file() { echo ~/last; }
while IFS=$'\\t' read -r kind session window _; do
    [ "$kind" = pane ] || continue
    tmux has-session -t "=$session" || tmux new-session -ds "$session"
    tmux new-window -dt "=$session:$window"
done <~/last
eval "$(tmux show-option -gqv @resurrect-hook-post-restore-all)"
"""
SAVE = """last_resurrect_file() { echo ~/last; }
save() { eval "$(tmux show-option -gqv @resurrect-hook-post-save-layout) ~/new"; mv ~/new ~/last; }
SCRIPT_OUTPUT=$0 save ~/new"""
# `attach`, with a shorter deadline for tmux.
IMPATIENT = """
import sys
sys.path.insert(0, sys.argv[1])
from claude_status.cli import commands
from claude_status.tmux import gateway
gateway.DEADLINE = 0.3
commands.dispatch(["attach", "--socket", sys.argv[2]])
"""


@pytest.fixture
def launch(desk, terminal):
    """Opens a terminal that runs `attach`."""
    (desk.home / ".tmux.conf").write_text(f"{BASH}{desk.server.load_line()}\n")
    shell = desk.sandbox.program("my-shell", 'echo "my shell"; exec sh -i')
    command = (
        desk.sandbox.root / "scripts/claude-status",
        "attach",
        "--socket",
        desk.server.socket,
    )
    yield lambda **env: terminal(*command, SHELL=str(shell), **env)
    desk.server.pid = int(desk.server("display", "-p", "#{pid}", check=False) or desk.server.pid)


def sessions_of(desk, *terminals):
    def shown():
        listed = desk.server("list-clients", "-F", CLIENTS, check=False)
        clients = dict(line.split(" ", 1) for line in listed.splitlines())
        found = [clients.get(each.name) for each in terminals]
        return all(found) and found

    return wait_for(shown, lambda: [each.received[-400:] for each in terminals])


def pane_line(session, window, flags="", command=""):
    return f"pane\t{session}\t{window}\t0\t:{flags}\t0\ttitle\t:/\t1\tbash\t:{command}\n"


def test_terminals_that_open_together_share_one_restore_and_one_gets_the_last_session(desk, launch):
    for name in ("api", "web"):
        desk.server("new-session", "-ds", name)
    agents = [desk.start(desk.server.format("#D", name)) for name in ("main", "api", "web")]
    desk.server.attach("web")
    desk.sandbox.cli("list")  # stands for the tracker's next sweep
    desk.crash()
    shown = sessions_of(desk, launch(), launch())
    assert "web" in shown and len(set(shown)) == 2
    expected = sorted(agent["session"] for agent in agents)
    wait_equal(lambda: sorted(note["session"] for note in desk.resumes()), expected)
    desk.restore()  # waits for the other to end
    assert len(desk.resumes()) == len(desk.server("list-panes", "-a").splitlines()) == 3


def test_with_nothing_to_restore_it_opens_a_plain_session_and_a_detach_ends_it(desk, launch):
    desk.crash()
    first, second = launch(), launch()
    assert sessions_of(desk, first, second) == ["0", "0"]
    desk.server("detach-client", "-t", first.name)
    assert first.process.wait(20) == 0
    assert "ATTACHING" not in desk.server("show-environment", "-g")


def test_it_has_tmux_resurrect_restore_once_and_selects_what_was_selected(desk, launch):
    agent = desk.start()
    desk.crash()
    script = desk.sandbox.program("restore.sh", "")
    script.write_text(RESTORE)
    (desk.sandbox.bin / "variables.sh").write_text("")
    (desk.sandbox.bin / "helpers.sh").write_text("last_resurrect_file() { echo ~/last; }")
    saved = [pane_line("main", 1), pane_line("notes", 0), pane_line("notes", 4, "*")]
    (desk.home / "last").write_text("".join(saved) + "state\tnotes\tmain\n")
    with open(desk.home / ".tmux.conf", "a") as config:
        config.write(f"set -g @resurrect-restore-script-path {script}\n")
    assert sessions_of(desk, launch()) == ["notes"]
    assert sessions_of(desk, launch()) == ["main"]
    assert desk.server.format("#I", "notes:") == "4"
    expected = [(agent["session"], desk.server.format("#D", "main:1"))]
    wait_equal(lambda: [(note["session"], note["pane"]) for note in desk.resumes()], expected)
    desk.restore()
    assert (desk.home / "restores").read_text() == "ran\n"
    assert desk.server("list-sessions", "-F", "#S").split() == ["main", "notes"]


def test_an_empty_servers_autosave_leaves_the_good_snapshot(server):
    home, good = server.sandbox.home, pane_line("work", 0) + pane_line("work", 1)
    for mode, new, is_saved in [
        ("quiet", pane_line("0", 0), False),
        ("quiet", "", False),
        ("quiet", pane_line("0", 0, command="claude"), True),
        ("quiet", pane_line("0", 0) + pane_line("0", 1), True),
        ("by-key", pane_line("0", 0), True),
    ]:
        (home / "last").write_text(good)
        (home / "new").write_text(new)
        assert server.sandbox.run("bash", "-c", SAVE, mode, env=server.env).stderr == ""
        assert (home / "last").read_text() == (new if is_saved else good), (mode, new)


def test_with_destroy_unattached_it_still_opens_tmux(desk, launch):
    desk.crash()
    with open(desk.home / ".tmux.conf", "a") as config:
        config.write("set -g destroy-unattached on\n")
    assert sessions_of(desk, launch()) == ["0"]
    wait_equal(lambda: desk.server("show-options", "-t", "0:"), "")


@pytest.fixture
def hang():
    """Covers a folder with a FUSE mount that nobody serves."""
    if os.getuid() or not os.access("/dev/fuse", os.W_OK):
        pytest.skip("only root can mount, and only with FUSE")
    with ExitStack() as undo:

        def cover(folder):
            device = os.open("/dev/fuse", os.O_RDWR)
            options = f"fd={device},rootmode=40000,user_id=0,group_id=0"
            mount = ["mount", "-ic", "-t", "fuse", "-o", options, "hung", folder]
            if not subprocess.run(mount, pass_fds=[device], check=False).returncode:
                undo.callback(subprocess.run, ["umount", "-icl", folder], check=True)
                return undo.callback(os.close, device)
            os.close(device)
            return pytest.skip("this system allows no FUSE mount")

        yield cover


def test_a_probe_of_a_hung_mount_goes_unanswered_and_holds_up_no_other(tmp_path, hang):
    entry = Entry("claude", "id", "/", [], {}, "", 0, "", "", "", "", 0, "", 0)
    hang(tmp_path)
    with probes.Probes({"stuck": entry._replace(cwd=str(tmp_path)), "fine": entry}) as running:
        wait_equal(lambda: running.unanswered(0.2), {"stuck"})


def test_a_folder_on_a_hung_mount_is_reported_and_holds_up_nothing(played):
    def probe(paths):
        return mock.Mock(poll=lambda: None if stuck["cwd"] in paths else 0)

    (played.home / "nfs").mkdir()
    stuck, fine = played.start(cwd=played.home / "nfs"), played.start()
    played.reboot()
    client = played.server.attach()
    with mock.patch.object(probes, "_start", probe):
        Restorer(played.server.socket, print).make_windows()
        assert len(played.server.panes) == 2
        played.server.cli("restore", "--in-background")
    assert "nfs, or a file" in client.messages[-1]
    assert [note["session"] for note in played.resumes()] == [fine["session"]]
    assert stuck["session"] in played.recorded()


def test_the_saved_selection_names_no_session():
    """From tmux 3.7a a name can hold a colon or a dot, and is then no target."""
    place = {"session_name": "a:b.c", "window_index": 4, "position": 0}
    pane = SimpleNamespace(id="%7", session_id="$2", window_id="@3", **place)
    rows = [pane_line(name, 4, "*").split("\t") for name in ("a:b.c", "gone")]
    commands = [["select-pane", "-Zt", "%7"], ["select-window", "-t", "$2:@3"]]
    assert resurrect.selections(rows, [pane]) == commands


def test_a_tmux_that_cannot_attach_gives_the_reason_and_a_shell(launch):
    launch(TERM="no-such-terminal").wait_for(r"(?s)(no-such-terminal|terminfo).*my shell")


def test_a_start_up_file_that_runs_it_does_not_loop(sandbox, terminal):
    command = shlex.quote(str(sandbox.root / "scripts/claude-status"))
    sandbox.program("broken", "echo no luck >&2; exit 1").replace(sandbox.bin / "tmux")
    shell = sandbox.program("my-shell", f"exec {command} attach")
    user = terminal(shell, SHELL=str(shell))
    user.type("echo $((6 * 7))\n")
    user.wait_for("42")
    assert len(user.find("no luck")) == 2


def test_a_stopped_server_still_gives_a_shell(sandbox, terminal):
    server, shell = sandbox.tmux(load=False), sandbox.program("my-shell", 'echo "my shell"')
    os.kill(server.pid, signal.SIGSTOP)
    command = (sys.executable, "-c", IMPATIENT, sandbox.root / "python", server.socket)
    terminal(*command, SHELL=str(shell)).wait_for(r"did not answer in \d s\s+my shell")


def test_inside_tmux_it_does_not_nest(sandbox):
    server = sandbox.tmux(load=False)
    line = f"{shlex.quote(str(sandbox.root))}/scripts/claude-status attach; echo =$?"
    server("send-keys", "-l", line + "\r")
    wait_for(lambda: re.search("already inside tmux *\n=0", server("capture-pane", "-pJ")))
    assert not server("list-clients")
