"""The machine that the tests play, chosen by variables. docs/development.md lists them."""

import os
import shutil
import time
from functools import cache
from pathlib import Path

TMUX = shutil.which(os.environ.get("TEST_TMUX") or "tmux")
SH = shutil.which(os.environ.get("TEST_SH") or "/bin/sh")
PROCESSES = os.environ.get("TEST_PROCESSES", "")  # `sysctl` or `ps`, for no /proc
IS_NATIVE = SH == "/bin/sh" and not PROCESSES


def adapt(plugin, sh, processes=PROCESSES):
    """Make a copy of the plugin behave as it would on that machine. `sh` is a link to SH."""
    scripts = [plugin / "claude-status.tmux", *plugin.glob("scripts/*"), *plugin.glob("bin/*")]
    for script in scripts:
        script.write_text(script.read_text().replace("#!/bin/sh", f"#!{sh}", 1))
    if processes:
        for file in [*scripts, *plugin.glob("python/**/*.py")]:
            source = file.read_text()
            adapted = source.replace("/proc/", "/no-proc/").replace("inotify_init1", "no_inotify")
            if adapted != source:  # the others keep their bytecode
                file.write_text(adapted)
    if processes == "sysctl":
        [darwin] = plugin.glob("python/**/darwin.py")
        kernel = shutil.copy(Path(__file__).with_name("apple_kernel.py"), darwin.parent)
        with open(kernel, "a") as source:
            source.write(f"\nBOOT_FRACTION = {boot_fraction()}\n")
        with open(darwin, "a") as source:
            source.write("\nfrom .apple_kernel import Libc as _load_libc\n")


@cache
def boot_fraction():
    """Without it, a process's start is rounded down twice, and a Mac rounds once.

    It is measured once, because every copy must give a process the same start.
    """
    return (time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)) % 1
