"""The error that a command shows as one line."""


class UserError(Exception):
    """The message names the cause, and the fix if there is any."""


class AgentExited(UserError):
    """A separate class, because the caller's own action may be what ended the agent."""
