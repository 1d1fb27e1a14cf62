"""Talking to tmux, and the formats, hooks and keys that we put in it."""
