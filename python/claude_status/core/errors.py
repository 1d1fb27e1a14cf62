"""The error that a command shows as one line."""


class UserError(Exception):
    """Its message names the cause and, where there is one, the fix."""


class AgentExited(UserError):
    """For a caller whose own action may be what ended the agent."""
