"""Tells which program draws a tmux client's terminal."""

from __future__ import annotations

from claude_status.system.terminals import program, program_variable, surroundings
from claude_status.tmux.snapshot import Client


def client_program(client: Client) -> str:
    env = {**surroundings(client.pid, client.tty), "TERM": client.termname}
    found = program(env, client.termtype)
    # A -CC client tells nothing of itself, and over ssh its environment may not either.
    return found or ("iterm2" if client.control and not program_variable(env) else "")
