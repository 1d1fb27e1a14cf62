"""Provides the third-party libraries that the larger commands need.

The libraries come in groups, so that nobody downloads what only an unused feature needs. A group
that was not installed with us gets a private environment on first use. Its folder is named after
the requirements and the Python, so that a change of either builds a new environment.
"""

from __future__ import annotations

import os
import re
import shutil
import site
import subprocess
import sys
import sysconfig
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module, invalidate_caches

from claude_status.core.errors import UserError
from claude_status.system import installation, paths
from claude_status.system.files import write_private
from claude_status.system.locks import locked
from claude_status.system.version import numbers

GROUPS = ("dependencies", "push", "web")  # lists in pyproject.toml
_READY = "ready"  # a file that is written last, to tell a whole build from an interrupted build
# Most of pip's time would go to compiling modules that we never import.
_PIP_FLAGS = ("--disable-pip-version-check", "--no-compile")
_KEEP_UNUSED = 30 * 24 * 3600


def require(*modules: str, group: str = GROUPS[0]) -> None:
    """Return once `modules` can be imported."""
    folder = environment(group)
    try:
        if paths.IS_PACKAGED or not _is_ready(folder):  # a package's own libraries come first
            search_path, imported = list(sys.path), set(sys.modules)
            if _installed(modules, group):
                return
            sys.path[:] = search_path
            for name in sys.modules.keys() - imported:  # a wrong version may be half imported
                del sys.modules[name]
            _build_once(folder, group)
        _import_from(folder, modules)
    except OSError as error:
        raise _failure(f"{error.filename or folder}: {error.strerror}") from None


def provide(*modules: str, group: str) -> None:
    """As `require`, for a program that we are about to start. This saves importing them twice."""
    if not _is_ready(environment(group)):
        require(*modules, group=group)


def requirements(group: str = GROUPS[0]) -> list[str]:
    """Python 3.9 has no TOML parser of its own."""
    with open(os.path.join(paths.ROOT, "pyproject.toml"), encoding="utf-8") as stream:
        listed = stream.read().partition(f"\n{group} = [")[2].partition("\n]")[0]
    return re.findall(r'^\s*"([^"]+)"', listed, re.MULTILINE)


def environment(group: str = GROUPS[0]) -> str:
    system = os.uname()  # a home can be shared between machines
    recipe = repr((requirements(group), system.sysname, system.machine)).encode()
    python = "python{}.{}".format(*sys.version_info)
    return paths.shared("libraries", f"{python}-{zlib.crc32(recipe):08x}")


def _import_from(folder: str, modules: tuple[str, ...]) -> None:
    os.utime(folder)
    sys.path.insert(0, sysconfig.get_path("purelib", "posix_prefix", {"base": folder}))
    try:
        for module in modules:
            import_module(module)
    except ImportError:
        os.remove(os.path.join(folder, _READY))
        raise UserError(f"the libraries in {folder} are damaged: run this again") from None


def _installed(modules: tuple[str, ...], group: str) -> bool:
    if sys.flags.no_site:  # scripts/claude-status skips `site`, for speed
        sys.path += [folder for folder in installation.library_folders() if folder not in sys.path]
        site.main()
        site.addsitedir(site.getusersitepackages())
        invalidate_caches()
    # Whoever packaged us has chosen the versions of what we depend on, but not of an extra.
    is_vouched_for = paths.IS_PACKAGED and group == GROUPS[0]
    try:
        for module in modules:
            if not is_vouched_for and not _is_in_range(module, group):
                return False
            import_module(module)
    except ImportError:
        return False
    return True


def _is_in_range(module: str, group: str) -> bool:
    from importlib import metadata

    pins = re.findall(r"([\w-]+)>=([\d.]+),<([\d.]+)", " ".join(requirements(group)))
    return all(
        numbers(least) <= numbers(metadata.version(name)) < numbers(limit)
        for name, least, limit in pins
        if name.removesuffix("-py").replace("-", "_") == module
    )


def _is_ready(folder: str) -> bool:
    """The link to Python dangles once that Python has been removed."""
    return all(os.path.exists(os.path.join(folder, part)) for part in (_READY, "bin/python"))


def _build_once(folder: str, group: str) -> None:
    parent = os.path.dirname(folder)
    waiting = "waiting for another claude-status to install the libraries"
    with locked(os.path.join(parent, "lock"), on_wait=lambda: _say(waiting)) as lock:
        if _is_ready(folder):
            return
        for other in os.scandir(parent):
            if other.is_dir() and time.time() - other.stat().st_mtime > _KEEP_UNUSED:
                shutil.rmtree(other.path, ignore_errors=True)
        _build(folder, requirements(group), lock)


def _build(folder: str, wanted: list[str], lock: int) -> None:
    python = os.path.join(folder, "bin", "python")
    with_uv = (
        ["uv", "venv", "--quiet", "--no-project", "--python", sys.executable, folder],
        ["uv", "pip", "install", "--python", python, *wanted],
    )
    with_venv = (
        [sys.executable, "-I", "-m", "venv", folder],
        [python, "-I", "-m", "pip", "install", *_PIP_FLAGS, *wanted],
    )
    output = os.path.join(os.path.dirname(folder), "install.log")
    write_private(output, "")
    with _progress("installing the libraries, once"):
        for create, install in (with_uv, with_venv) if shutil.which("uv") else (with_venv,):
            shutil.rmtree(folder, ignore_errors=True)
            if not _succeeds(create, output, lock):
                cause = "it takes uv (`brew install uv`) or venv (`apt install python3-venv`)"
            elif not _succeeds(install, output, lock):
                cause = "the download failed; check the network, and pip's proxy or index"
            else:
                os.remove(output)
                with open(os.path.join(folder, _READY), "w"):
                    return
        shutil.rmtree(folder, ignore_errors=True)
        raise _failure(f"{cause} (the installer's output is in {output})")


def _succeeds(command: list[str], output: str, lock: int) -> bool:
    """The installer inherits the lock, as it can outlive us. In `/` it finds no project config."""
    with open(output, "ab") as log:
        status = subprocess.call(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd="/", pass_fds=[lock]
        )
    return status == 0


@contextmanager
def _progress(what: str) -> Iterator[None]:
    """One line. On a terminal it counts the seconds, since pip can take a minute."""
    if not sys.stderr.isatty():
        _say(what)
        yield
        return
    started, is_over = time.monotonic(), threading.Event()

    def draw(ending: str) -> None:
        line = f"\rclaude-status: {what}... {time.monotonic() - started:.0f} s"
        print(line, end=ending, file=sys.stderr, flush=True)

    def count() -> None:
        while not is_over.wait(1):
            draw("")

    draw("")
    counter = threading.Thread(target=count)
    counter.start()
    try:
        yield
    finally:
        is_over.set()
        counter.join()
        draw("\n")


def _say(message: str) -> None:
    print(f"claude-status: {message}", file=sys.stderr, flush=True)


def _failure(cause: str) -> UserError:
    """Never suggest `pip install`, which Debian and Homebrew refuse outside an environment."""
    return UserError(
        f"cannot install this command's libraries: {cause}. Then run this again."
        " Badges work without them."
    )
