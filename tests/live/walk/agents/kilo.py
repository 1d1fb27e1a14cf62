"""Kilo."""

from dataclasses import replace

from live.walk.agents import opencode

LOOKS = replace(
    opencode.LOOKS,
    prompt_box=opencode.LOOKS.prompt_box.replace("Build", "Code *"),
    permission="Permission required|Reject permission",
)
