"""Codex CLI. Start at spec.py."""
