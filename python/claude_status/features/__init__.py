"""What the tracker's knowledge is used for. Each is a `Feature` of tracker/interface.py."""
