"""The agents that we ship: one file each, or a folder whose `spec.py` defines `SPEC`."""
