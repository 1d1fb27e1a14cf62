"""Mistral Vibe. Start at spec.py."""
