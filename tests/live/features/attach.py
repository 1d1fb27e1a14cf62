"""Terminals that run `attach` together, with the real tmux-resurrect and tmux-continuum.

The scenario exists only if TMUX_RESURRECT and TMUX_CONTINUUM name git clones of them.
tmux-continuum stays out while you run any other tmux server. Both ways must pass.
"""

import os
import sys
from contextlib import ExitStack, closing

from live import scenario
from live.driver import REPO
from live.features.restore import converse, expect_back
from support.terminals import Pty

CLONES = {name: os.environ.get(f"TMUX_{name.upper()}") for name in ("resurrect", "continuum")}
ATTACH = [sys.executable, REPO / "python/claude_status/__main__.py", "attach"]


def set_up_resurrect(s):
    source = "https://github.com/tmux-plugins/tmux-"
    rewrites = (f'[url "file://{path}"]\ninsteadOf = {source}{n}\n' for n, path in CLONES.items())
    s.write(".gitconfig", "".join(rewrites) + "[safe]\ndirectory = *\n")
    s.cli("setup", "resurrect", "--yes")
    s.tmux("source-file", s.home / ".tmux.conf")


def one_in_each_session(s):
    conversations = converse(s, [s.project])
    for name in ("api", "web"):
        s.tmux("new-session", "-ds", name, "-x120", "-y50", "-c", s.project)
        conversations.update(converse(s, [s.project]))
    return conversations


if all(CLONES.values()):

    @scenario("claude")
    def attach_three_terminals(s):
        set_up_resurrect(s)
        kept = one_in_each_session(s)
        s.tmux("run-shell", s.format("#{@resurrect-save-script-path}") + " quiet")
        s.kill_server()
        with ExitStack() as stack:
            for _ in range(3):
                stack.enter_context(closing(Pty(s, ATTACH, {})))
            s.pane = "main:0"

            def clients():
                return s.tmux("list-clients", "-F", "#S", check=False).split()

            s.wait(lambda: sorted(clients()) == ["api", "main", "web"], "client on each session")
            expect_back(s, kept)
            commands = s.run("ps", "-Aww", "-o", "args=").splitlines()
            servers = [line for line in commands if f"{s.socket} new-session" in line]
            assert len(servers) == 1, servers
            panes = s.tmux("list-panes", "-aF", "#{pane_current_command}").split()
            assert sorted(panes) == ["bash"] * 3 + ["claude"] * 3, panes
