"""What we ask of the operating system. Nothing here knows an agent or tmux."""
