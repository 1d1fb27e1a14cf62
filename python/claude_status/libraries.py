"""Provides the third-party libraries that the larger commands need.

A pip install has them. A clone gets a private environment, built on first use and named after
the dependencies and the Python, so that a change of either builds another.
"""

from __future__ import annotations

import fcntl
import os
import re
import shlex
import shutil
import site
import subprocess
import sys
import sysconfig
import time
import zlib
from importlib import import_module, invalidate_caches

from claude_status import paths
from claude_status.errors import UserError

_READY = "ready"  # written last, so an interrupted build does not have it
_KEEP_UNUSED = 30 * 24 * 3600
_MAIN = os.path.join(os.path.dirname(os.path.realpath(__file__)), "__main__.py")


def require(*modules: str) -> None:
    """Return once `modules` can be imported. This may run the whole command again."""
    folder = environment()
    try:
        if _is_ready(folder):
            _import_from(folder, modules)
        elif not _installed(modules):
            _build_once(folder)
            sys.stdout.flush()
            # A library that was too old may be half imported.
            os.execv(sys.executable, [sys.executable, "-IS", "-X", "utf8", _MAIN, *sys.argv[1:]])
    except OSError as error:
        raise _failure(f"{error.filename or folder}: {error.strerror}") from None


def requirements() -> list[str]:
    """The dependencies in pyproject.toml. Python 3.9 has no TOML parser of its own."""
    with open(os.path.join(paths.ROOT, "pyproject.toml"), encoding="utf-8") as stream:
        listed = stream.read().partition("\ndependencies = [")[2].partition("\n]")[0]
    return re.findall(r'^\s*"([^"]+)"', listed, re.MULTILINE)


def environment() -> str:
    system = os.uname()  # a home can be shared between machines
    recipe = repr((requirements(), system.sysname, system.machine)).encode()
    python = "python{}.{}".format(*sys.version_info)
    return paths.shared("libraries", f"{python}-{zlib.crc32(recipe):08x}")


def _import_from(folder: str, modules: tuple[str, ...]) -> None:
    os.utime(folder)
    site.addsitedir(sysconfig.get_path("purelib", "posix_prefix", {"base": folder}))
    try:
        for module in modules:
            import_module(module)
    except ImportError:
        os.remove(os.path.join(folder, _READY))
        raise UserError(f"the libraries in {folder} are damaged: run this again") from None


def _installed(modules: tuple[str, ...]) -> bool:
    """Distributions often ship versions that are too old for us, so those do not count."""
    from importlib import metadata

    if sys.flags.no_site:  # scripts/claude-status starts without it, for speed
        site.main()
        site.addsitedir(site.getusersitepackages())
        invalidate_caches()
    floors = dict(re.findall(r"([\w-]+)>=([\d.]+)", " ".join(requirements())))
    try:
        for module in modules:
            name = module.partition(".")[0].replace("_", "-")
            if name in floors and _numbers(metadata.version(name)) < _numbers(floors[name]):
                return False
            import_module(module)
    except ImportError:
        return False
    return True


def _numbers(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)]


def _is_ready(folder: str) -> bool:
    """The link to Python dangles once that Python has been removed."""
    return all(os.path.exists(os.path.join(folder, part)) for part in (_READY, "bin/python"))


def _build_once(folder: str) -> None:
    parent = os.path.dirname(folder)
    os.makedirs(parent, exist_ok=True)
    with open(os.path.join(parent, "lock"), "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            _say("waiting for another claude-status to install the libraries")
            fcntl.flock(lock, fcntl.LOCK_EX)
        if _is_ready(folder):
            return
        for other in os.scandir(parent):
            if other.is_dir() and time.time() - other.stat().st_mtime > _KEEP_UNUSED:
                shutil.rmtree(other.path, ignore_errors=True)
        _build(folder, lock.fileno())


def _build(folder: str, lock: int) -> None:
    python = os.path.join(folder, "bin", "python")
    with_uv = (
        ["uv", "venv", "--quiet", "--no-project", "--python", sys.executable, folder],
        ["uv", "pip", "install", "--python", python, *requirements()],
    )
    with_venv = (
        [sys.executable, "-I", "-m", "venv", folder],
        [python, "-I", "-m", "pip", "install", "--disable-pip-version-check", *requirements()],
    )
    _say(f"installing the libraries for this command, once, in {folder}")
    for create, install in (with_uv, with_venv) if shutil.which("uv") else (with_venv,):
        shutil.rmtree(folder, ignore_errors=True)
        if not _succeeds(create, lock):
            cause = "it takes uv, or Python's venv module (python3-venv on Debian)"
        elif not _succeeds(install, lock):
            cause = "the download failed"
        else:
            with open(os.path.join(folder, _READY), "w"):
                return
    shutil.rmtree(folder, ignore_errors=True)
    raise _failure(cause)


def _succeeds(command: list[str], lock: int) -> bool:
    """The installer shares the lock, because it can outlive us. It runs outside any project."""
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=2, cwd="/", pass_fds=[lock])
    return done.returncode == 0


def _say(message: str) -> None:
    print(f"claude-status: {message}", file=sys.stderr, flush=True)


def _failure(cause: str) -> UserError:
    install = shlex.join([sys.executable, "-m", "pip", "install", *requirements()])
    return UserError(
        f"cannot install this command's libraries: {cause}. Badges work without them."
        f" To install them yourself: {install}"
    )
