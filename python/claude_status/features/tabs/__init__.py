"""Badges on the tabs of iTerm2 and Zellij."""
