"""The agents that live, and the only writer of their state. Start with `tracker.py`."""
