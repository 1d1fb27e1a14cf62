"""How a spec describes an agent's own updater, and the settings that bind `update`."""

from __future__ import annotations

from typing import NamedTuple


class UpdateSettings(NamedTuple):
    """Where JSON settings are, and the members that matter. An administrator's come first."""

    server_file: str  # this and the next are in the agent's config folder
    users_file: str
    mac_profile: str  # the name of a managed profile
    managed_folders: tuple[str, ...]
    managed_files: tuple[str, ...]  # globs in those folders, the strongest first
    off_variable: str  # in the environment, or under `env` in any of the settings
    channel_member: str
    channels: tuple[str, ...]  # besides `latest`
    maximum_member: str  # counts only in an administrator's settings


class Updates(NamedTuple):
    subcommand: str = ""  # updates a copy that the agent's installer has put in the user's home
    newest_url: str = ""  # gives the newest version of a `{channel}`
    settings: UpdateSettings | None = None
