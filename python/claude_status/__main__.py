"""The entry to everything: the tracker, the tmux entry and the commands."""

from __future__ import annotations

import os
import sys


def main() -> int:
    # Each branch imports for itself, because two of the three are in a hurry.
    from claude_status.errors import UserError

    try:
        if sys.argv[1:] == ["--tracker"]:
            from claude_status.tracker.launch import launch

            return launch()
        if sys.argv[1:] == ["--load"]:
            from claude_status.tmux.entry import load

            load()
        from claude_status.commands import dispatch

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


if __name__ == "__main__":
    package = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = [os.path.dirname(package), *(entry for entry in sys.path if entry != package)]
    sys.exit(main())
