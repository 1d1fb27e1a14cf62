"""`attach HOST`, through a real sshd."""

import os
import shutil

import pytest

from support.waiting import wait_equal


@pytest.fixture
def launch(sandbox, terminal):
    shell = sandbox.program("my-shell", 'echo "my shell"; exec sh -i')
    command = sandbox.root / "scripts/claude-status"
    return lambda *words: terminal(command, "attach", *words, SHELL=str(shell))


@pytest.mark.parametrize("way", ["ssh", "mosh"])
def test_it_attaches_there_and_a_detach_ends_it(machine, launch, way):
    if not shutil.which(way):
        pytest.skip(f"needs {way}")
    # mosh-server listens at the address that this variable names.
    box = machine(shell="SSH_CONNECTION='127.0.0.1 1 127.0.0.1 1' sh")
    box.install()
    server = box.sandbox.tmux()
    default = box.sandbox.folder / f"tmux-{os.getuid()}/default"
    default.parent.mkdir(mode=0o700, exist_ok=True)
    default.symlink_to(server.socket)
    user = launch("box", *["--mosh"] * (way == "mosh"))
    wait_equal(lambda: server("list-clients", "-F", "#S"), "main", lambda: user.received)
    server("detach-client", "-s", "main")
    assert user.process.wait(20) == 0


def test_a_host_without_us_gives_its_shell_and_one_that_is_down_gives_ours(box, launch):
    user = launch("box")
    user.wait_for("not installed on this host")
    user.type("exit 0\n")
    assert user.process.wait(20) == 0
    box.stop()
    launch("box").wait_for(r"(?s)refused.*ssh to box failed\s+my shell")


def test_a_name_that_ssh_could_take_for_more_is_refused(launch):
    launch("box; ls").wait_for(r"is not a host's name\s+my shell")
