"""One profile module per agent. Each lists its versions in PROFILES."""
