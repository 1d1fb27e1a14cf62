"""Runs our commands in the test's own process, which saves starting a Python for each."""

import io
import os
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from unittest import mock

from claude_status import agents
from claude_status.__main__ import main
from claude_status.screen import time_limit
from claude_status.setup import outdated
from claude_status.setup.targets import targets
from claude_status.system import libraries
from support.sandbox import ROOT


def _forget_what_was_read():
    for function in (agents.user_files, targets, *vars(outdated).values()):
        getattr(function, "cache_clear", lambda: None)()
    time_limit.slow_patterns.clear()


@contextmanager
def as_a_command(env):
    """Gives this process what a new one would have: only `env`, its home, and no terminal."""
    with ExitStack() as stack:
        stack.enter_context(mock.patch.dict(os.environ, env, clear=True))
        stack.enter_context(mock.patch("os.isatty", return_value=False))
        stack.enter_context(mock.patch.object(libraries, "require"))  # the tests have them
        stack.callback(signal.signal, signal.SIGALRM, signal.getsignal(signal.SIGALRM))
        stack.callback(os.chdir, os.getcwd())
        stack.callback(_forget_what_was_read)
        os.chdir(env["HOME"])
        _forget_what_was_read()
        yield


def run(arguments, env, input="", check=True):
    """`input` is text, or an open file."""
    argv, out, err = ["claude-status", *map(str, arguments)], io.StringIO(), io.StringIO()
    stdin = io.TextIOWrapper(io.BytesIO(input.encode())) if isinstance(input, str) else input
    streams = mock.patch.multiple(sys, argv=argv, stdin=stdin)
    with as_a_command(env), streams, redirect_stdout(out), redirect_stderr(err):
        try:
            status = main()
        except SystemExit as exit:
            status = exit.code
    assert not check or status == 0, out.getvalue() + err.getvalue()
    return subprocess.CompletedProcess(argv, status, out.getvalue(), err.getvalue())


def in_process(sandbox):
    """Has `sandbox.cli` use `run`. A timeout, or another copy of the plugin, needs a process."""
    in_new_process = sandbox.cli

    def cli(*arguments, env=None, **options):
        if sandbox.root != ROOT or "timeout" in options:
            return in_new_process(*arguments, env=env, **options)
        return run(arguments, {**sandbox.env, **(env or {})}, **options)

    sandbox.cli = cli
    return sandbox


class Account:
    """A home and an empty PATH, for commands that need neither tmux nor a tracker."""

    def __init__(self, folder):
        self.folder, self.home, self.bin = folder, folder / "my home", folder / "bin"
        self.home.mkdir()
        self.bin.mkdir()
        self.env = {"HOME": str(self.home), "PATH": str(self.bin), "TMUX_TMPDIR": str(folder)}

    def program(self, name, script):
        (self.bin / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.bin / name).chmod(0o755)

    def cli(self, *arguments, env=None, **options):
        return run(arguments, {**self.env, **(env or {})}, **options)
