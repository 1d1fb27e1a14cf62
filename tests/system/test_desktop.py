"""Desktop notifications: their text stays text, and out of every process's arguments."""

import json
import shutil
import subprocess

import pytest

from claude_status.system import desktop
from support.waiting import wait_for

# With no folder of services, the bus can start none of the machine's programs.
BUS = """<busconfig><listen>unix:path={}</listen><policy context="default">
<allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/>
</policy></busconfig>"""


def test_on_a_mac_the_text_is_quoted_in_a_script_on_stdin():
    argv, stdin = desktop.call("claude asks", 'é" & (do shell script "id") \\', "darwin")
    assert argv == ["osascript", "-"]
    body = r"é\" & (do shell script \"id\") \\"
    assert stdin.decode() == f'display notification "{body}" with title "claude asks"\n'


def test_on_linux_the_text_is_no_markup():
    argv, stdin = desktop.call("claude asks", "<b>&\\n", "linux")
    assert argv[-1] == "--desktop"
    assert json.loads(stdin) == ["claude asks", "&lt;b&gt;&amp;\\n"]


@pytest.fixture
def bus(sandbox):
    """A private session bus with no desktop on it. Gives its address, and what it has carried."""
    if not (shutil.which("dbus-daemon") and shutil.which("dbus-monitor")):
        pytest.skip("needs D-Bus")
    config, seen = sandbox.folder / "bus.conf", sandbox.folder / "seen"
    config.write_text(BUS.format(sandbox.folder / "bus"))
    argv = ["dbus-daemon", f"--config-file={config}", "--print-address"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, text=True) as daemon, seen.open("w") as out:
        address = daemon.stdout.readline().strip()
        with subprocess.Popen(["dbus-monitor", "--address", address], stdout=out):
            try:
                wait_for(lambda: "NameLost" in seen.read_text())  # it has become a monitor
                yield address, seen.read_text
            finally:
                daemon.kill()


def test_the_bus_gets_the_whole_text_and_notify_send_only_the_title(sandbox, bus):
    address, seen = bus
    sandbox.program("notify-send", 'echo "$*"')
    for body in ("mysql -pSECRET é" + "x" * extra for extra in range(8)):  # each padding
        argv, stdin = desktop.call("claude asks", body, "linux")
        done = sandbox.run(*argv, input=stdin.decode(), env={"DBUS_SESSION_BUS_ADDRESS": address})
        assert done.stdout == "--app-name=claude-status -- claude asks\n"
        wait_for(lambda body=body: f'string "claude asks"\n   string "{body}"\n' in seen())
    assert "member=Notify" in seen()
