"""Tells the rows what each agent has changed. A worker process does all that touches a disk."""
