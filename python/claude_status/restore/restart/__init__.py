"""Ends agents and resumes them in place. docs/restart.md has the rules."""
