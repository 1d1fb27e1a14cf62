"""Keeps the record of conversations that `restore` brings back. Start with recorder.py."""
