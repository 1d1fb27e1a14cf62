"""Other machines: each is a second sandbox behind its own sshd on loopback."""

import getpass
import os
import shlex
import shutil
import signal
import socket
import subprocess
from contextlib import suppress

import pytest

from claude_status import protocol
from support.sandbox import ROOT, Sandbox
from support.waiting import wait_equal, wait_for

SSH = shutil.which("ssh")
SSHD = shutil.which("sshd", path=os.environ["PATH"] + ":/usr/sbin")


def processes():
    listed = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,args="], text=True)
    rows = (line.split(None, 2) for line in listed.splitlines())
    return [(int(pid), int(parent), args) for pid, parent, args in rows]


class Machine:
    """The test's user logs in, but ForceCommand swaps the home and the shell for the sandbox's."""

    def __init__(self, sandbox, shell="sh"):
        self.sandbox, self.folder = sandbox, sandbox.folder / "sshd"
        self.folder.mkdir()
        self.daemon = None
        for key in ("host", "user"):
            sandbox.run("ssh-keygen", "-qN", "", "-t", "ed25519", "-f", self.folder / key)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        env = shlex.join(map("=".join, sandbox.env.items()))
        login = f"cd {shlex.quote(str(sandbox.home))}\necho Welcome\nexec env -i {env} {shell} -c"
        sandbox.program("login", f'{login} "$SSH_ORIGINAL_COMMAND"')
        (self.folder / "config").write_text(
            f"ListenAddress 127.0.0.1:{self.port}\nHostKey {self.folder}/host\nPidFile none\n"
            f"AuthorizedKeysFile {self.folder}/user.pub\nStrictModes no\nUsePAM no\n"
            f"PermitUserRC no\nSetEnv HOME={self.folder} ZDOTDIR={self.folder}\n"
            f"ForceCommand {sandbox.bin}/login\n"
        )
        self.start()

    def start(self):
        if os.geteuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)  # as root, sshd refuses to start without it
        log = self.folder / "log"
        log.write_text("")
        self.daemon = subprocess.Popen(
            [SSHD, "-D", "-f", self.folder / "config", "-E", log], env={}
        )
        wait_for(lambda: "Server listening" in log.read_text(), log.read_text)

    def descendants(self):
        found, table = {self.daemon.pid: ""}, processes()
        for _ in range(8):
            found.update({pid: args for pid, parent, args in table if parent in found})
        return {pid: args for pid, args in found.items() if args and "--tracker" not in args}

    def stop(self):
        if self.daemon.poll() is None:
            sessions = [pid for pid, args in self.descendants().items() if args.startswith("sshd")]
            for pid in (self.daemon.pid, *sessions):
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            self.daemon.wait()

    def known_to(self, other, name, key=True):
        """Gives another sandbox an ssh that knows this machine, and reads no real config."""
        config, known = other.folder / "ssh_config", other.folder / f"known_{name}"
        known.write_text(f"[127.0.0.1]:{self.port} {(self.folder / 'host.pub').read_text()}")
        identity = f"IdentityFile {self.folder}/user" if key else "IdentityFile none"
        with open(config, "a") as stream:
            stream.write(
                f"Host {name}\nPort {self.port}\nUser {getpass.getuser()}\n{identity}\n"
                f"UserKnownHostsFile {known}\nGlobalKnownHostsFile /dev/null\n"
                "RemoteCommand meant for logins\nRequestTTY force\n"
            )
        other.program("ssh", f'exec {SSH} -F {config} -oHostName=127.0.0.1 "$@"')

    def install(self, folder=".tmux/plugins/tmux-claude-status"):
        (self.sandbox.home / folder).parent.mkdir(parents=True, exist_ok=True)
        (self.sandbox.home / folder).symlink_to(ROOT)


@pytest.fixture
def machine(sandbox):
    """Starts a machine that `sandbox` knows by a name; with `inside`, that sandbox is it."""
    if not (SSH and SSHD):
        pytest.skip("needs OpenSSH's client and server")
    machines = []

    def start(name="box", inside=None, known_to=sandbox, key=True, **options):
        machines.append(Machine(inside or Sandbox(), **options))
        machines[-1].known_to(known_to, name, key)
        return machines[-1]

    yield start
    for started in machines:
        started.stop()
    logs = "".join(m.sandbox.close() for m in machines if m.sandbox is not sandbox)
    assert "Traceback" not in logs, logs


@pytest.fixture
def hosts(sandbox):
    """Waits until the hosts' details are these; a reachable host's is empty."""

    def details():
        listed = sandbox.ask(protocol.Barrier()).get("hosts", [])
        assert all(host["reachable"] == (not host["detail"]) for host in listed)
        return {host["host"]: host["detail"] for host in listed}

    def wait(expected=None, containing=None):
        if containing:
            return wait_for(lambda: containing in "".join(details().values()), details)
        return wait_equal(details, expected, sandbox.log)

    return wait


@pytest.fixture
def box(machine):
    return machine()


@pytest.fixture
def far(box, server, hosts):
    """A tmux server on a host that `server` follows."""
    far = box.sandbox.tmux()
    far.settle()
    server("set", "-g", "@claude_hosts", "box")
    hosts({"box": ""})
    return far
