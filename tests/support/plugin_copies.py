"""Copies of the plugin that start quickly."""

import shutil
from contextlib import suppress
from importlib.util import cache_from_source
from pathlib import Path

from support.sandbox import ROOT


def compiled_copy(sandbox, *arguments, **options):
    return add_bytecode(sandbox.copy_plugin(*arguments, **options))


def add_bytecode(copy):
    """For each unchanged file of a copy. Compiling takes longer than a tracker's start."""
    for file in copy.glob("python/**/*.py"):
        original = ROOT / file.relative_to(copy)
        with suppress(FileNotFoundError):
            if file.read_bytes() == original.read_bytes():
                shutil.copystat(original, file)  # bytecode is tied to the file's time
                Path(cache_from_source(file)).parent.mkdir(exist_ok=True)
                shutil.copyfile(cache_from_source(original), cache_from_source(file))
    return copy
