"""The one process per user that gathers signals, keeps the board and drives the outputs."""
