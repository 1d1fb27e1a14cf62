"""The files in which users describe agents. Nothing else in this layer touches the system."""
