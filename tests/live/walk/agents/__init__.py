"""A file for each agent that can be walked, named after its profile or its program."""
