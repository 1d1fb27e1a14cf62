"""OpenCode 2."""

from dataclasses import replace

from live.walk.agents import opencode

LOOKS = replace(
    opencode.LOOKS,
    retrying="⚠ Retry.*\n\\s+Build · mock$",
    compacting="─ [⠁-⣿] Compaction",
    background=r"↓ \d+ (shell|subagent)",
    failed="Error: mock failure",
    prompts={**opencode.LOOKS.prompts, "background": 2},
)
