"""Qwen Code. Start at spec.py."""
