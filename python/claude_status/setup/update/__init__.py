"""Updates an agent the way it was installed. docs/restart.md has the rules."""
