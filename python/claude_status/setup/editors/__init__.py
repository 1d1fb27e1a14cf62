"""Edits of users' config files, one module for each format. They keep all else as it is."""
