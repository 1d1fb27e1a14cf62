"""Alerts on the user's phone."""
