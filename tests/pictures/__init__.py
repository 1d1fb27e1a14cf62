"""Records the manual's pictures from the real `demo`. scripts/pictures runs it."""
