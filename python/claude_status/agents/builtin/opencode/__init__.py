"""OpenCode. Start at spec.py."""
