"""Pi. Start at spec.py."""
