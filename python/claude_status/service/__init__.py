"""The resident process: its start, its socket, and the tracker and features put together."""
