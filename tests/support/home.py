"""Runs `setup` and `uninstall` in this process, and looks at what they did to a home."""

import argparse
import json

MINE = {"hooks": [{"type": "command", "command": "say done"}]}
SETTINGS = json.dumps({"model": "opus", "hooks": {"Stop": [MINE], "PreCompact": []}}, indent=4)


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def run(command, *words):
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    return command.run(parser.parse_args(words))


def snapshot(home, *, ours=False):
    return {
        str(path.relative_to(home)): (path.lstat().st_mode, path.is_file() and path.read_bytes())
        for path in home.rglob("*")
        if ours or path.relative_to(home).parts[0] != ".local"
    }
