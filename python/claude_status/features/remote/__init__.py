"""Other machines' agents, read over the user's own ssh."""
