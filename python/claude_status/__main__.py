"""The entry to everything: the tracker, the tmux entry and the commands."""

from __future__ import annotations

import os
import sys


def main() -> int:
    if not sys.flags.no_site:  # started by a package's own command, not by scripts/claude-status
        from claude_status.system import installation

        installation.note()
    # Each branch has its own imports, so that the tracker and the tmux entry start quickly.
    if sys.argv[1:] == ["--tracker"]:
        return _start_tracker()
    from claude_status.core.errors import UserError

    try:
        if sys.argv[1:] == ["--load"]:
            from claude_status.tmux.entry import load

            load()
        if sys.argv[1:2] == ["--message"]:  # from a key binding: the text, and a client's name
            from claude_status.tmux import gateway, messages

            return int(not messages.show(gateway.Tmux.here(), *sys.argv[2:]))
        if sys.argv[1:] == ["--push"]:
            from claude_status.features.push import sender

            return sender.main()
        if sys.argv[1:2] == ["--deliver"]:  # from the tracker: the id of a queued prompt
            from claude_status.answering import delivery

            delivery.work(*sys.argv[2:])
            return 0
        if sys.argv[1:] == ["--changes"]:
            from claude_status.work.diff import jobs

            return jobs.main()
        if sys.argv[1:] == ["--desktop"]:
            from claude_status.system import desktop

            desktop.main()
            return 0
        from claude_status.cli.commands import dispatch

        status = dispatch(sys.argv[1:])
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python complains again as it exits
        return 141
    except (UserError, OSError) as error:
        print(f"claude-status: {error}", file=sys.stderr)
        return 1
    except Exception as error:
        # A terminal that runs `attach` has to open, even if this copy cannot be imported.
        mark = "CLAUDE_STATUS_FALLBACK_SHELL"
        if sys.argv[1:2] != ["attach"] or not os.isatty(0) or mark in os.environ:
            raise
        print(f"claude-status: {error!r}", file=sys.stderr, flush=True)
        shell = os.environ.get("SHELL") or "/bin/sh"
        os.execvpe(shell, [shell, "-l"], {**os.environ, mark: str(os.getpid())})


def _start_tracker() -> int:
    try:
        from claude_status.service.launch import launch
    except Exception:
        # This copy is too broken to choose another, so the linked copy gets a try. In a handover
        # there is no need: the old tracker is waiting to go on.
        if {"CLAUDE_STATUS_HANDOVER", "CLAUDE_STATUS_FALLBACK"} & set(os.environ):
            raise
        linked = os.path.realpath(os.path.expanduser("~/.local/share/claude-status/current"))
        command = os.path.join(linked, "scripts", "claude-status")
        os.execve(command, [command, "--tracker"], {**os.environ, "CLAUDE_STATUS_FALLBACK": "1"})
    return launch()


if __name__ == "__main__":
    package = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = [os.path.dirname(package), *(entry for entry in sys.path if entry != package)]
    sys.exit(main())
