"""A narrow pane that lists the agents, and follows the user from window to window."""
