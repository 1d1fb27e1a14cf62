"""GitHub Copilot CLI. Start at spec.py."""
