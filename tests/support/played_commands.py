"""Our commands, in this process, against the tracker and tmux of a `PlayedService`."""

import json
import os
from contextlib import ExitStack
from unittest import mock

from claude_status import client
from claude_status.cli import following
from claude_status.core.errors import UserError
from claude_status.protocol import ListBoard
from claude_status.tmux import gateway
from support import commands


def run(rig, *arguments, env=(), meanwhile=(), **options):
    """A command that follows the board gets a new one after each function in `meanwhile`.

    After the last function, the command's timeout has passed.
    """

    def ask(request, **_):
        fields = {name: value for name, value in vars(request).items() if name != "tmux"}
        reply = json.loads(json.dumps(rig.ask(type(request), **fields)))
        if "error" in reply:
            raise UserError(reply["error"])
        return reply

    def boards(first, timeout):
        yield first
        for happen in meanwhile:
            happen()
            yield ask(ListBoard(cached=True))

    def tmux(argv, stdin, seconds):
        return 0, rig.tmux.answer(argv, stdin), ""

    own = {"HOME": os.environ["HOME"], "PATH": "", "TMUX": rig.tmux.variable}
    with ExitStack() as stack:
        stack.enter_context(mock.patch.object(client, "ask", ask))
        stack.enter_context(mock.patch.object(following, "boards", boards))
        stack.enter_context(mock.patch.object(gateway, "_run", tmux))
        stack.enter_context(mock.patch("time.time", lambda: rig.now))
        return commands.run(arguments, {**own, **dict(env)}, **options)
