"""A stand-in agent that has done a turn's work in a real checkout, and has a log."""

import json
import subprocess
import time

from support.checkout import GIT, wait_for_snapshot

BEFORE = """def load(path):
    with open(path) as stream:
        return parse(stream.read())
"""
AFTER = """def load(path, defaults=DEFAULTS):
    with open(path) as stream:
        return {**defaults, **parse(stream.read())}  # the file wins
"""


def worked(server, name, said="All done.", after=AFTER):
    """It has changed `src/config.py` and a binary file, in the second of two turns."""
    sandbox, agent = server.sandbox, server.agent(name)
    top, log = agent.base.with_suffix(".project"), agent.base.with_suffix(".jsonl")
    (top / "src").mkdir(parents=True)
    (top / "src/config.py").write_text(BEFORE)
    for command in (("init", "-q"), ("add", "-A"), ("commit", "-qm", "Start")):
        subprocess.run([*GIT, *command], cwd=top, env=sandbox.env, check=True)
    with log.open("w") as stream:
        for prompt, reply in (("Look around", "It is small."), ("Add defaults", said)):
            for role, text in (("user", prompt), ("assistant", reply)):
                message = {"role": role, "content": [{"type": "text", "text": text}]}
                print(json.dumps({"type": role, "message": message}), file=stream)

    members, began = {"cwd": str(top), "transcript_path": str(log)}, time.time()
    agent.hook("UserPromptSubmit", prompt="Add defaults", **members)
    wait_for_snapshot(sandbox, began)
    (top / "src/config.py").write_text(after)
    (top / "logo.png").write_bytes(b"\0\1")
    return agent.finish(said, **members).wait("done")
