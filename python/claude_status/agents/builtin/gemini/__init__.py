"""Gemini CLI. Start at spec.py."""
