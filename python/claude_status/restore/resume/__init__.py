"""Brings conversations back after a reboot. Start at restorer.py; docs/restore.md has the rules."""
