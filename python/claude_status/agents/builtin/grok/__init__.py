"""Grok CLI. Start at spec.py."""
