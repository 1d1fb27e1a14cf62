"""Kimi Code. Start at spec.py."""
