"""Show which coding agent waits for you. These modules are not a public API."""
