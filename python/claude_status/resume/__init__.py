"""Brings conversations back after a reboot. docs/restore.md has the rules.

In the tracker:  recorder keeps a record per tmux socket; endings and launch fill in its entries.
In tmux:         hooks tell of closed panes, and of tmux-resurrect's restore.
In `restore`:    restorer finds panes or makes windows, and types into their shells.
"""
