"""Claude Code. Start at spec.py."""
