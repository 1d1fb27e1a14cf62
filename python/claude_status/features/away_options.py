"""The options for a user who is away. Any tmux server may set them, for the whole tracker."""

from __future__ import annotations

from claude_status.tmux.options import Settings
from claude_status.tmux.server import Server
from claude_status.tracker.interface import Tracking


def all_settings(tracker: Tracking) -> dict[Server | None, Settings]:
    """Those of each server, or else the config file's. Empty until every server has been asked."""
    servers = tracker.servers.values()
    if not all(server.refreshed_at or server.is_idle for server in servers):
        return {}
    return {server: server.settings for server in servers} or {None: tracker.settings}
