"""The full-screen board. Start at app.py."""
