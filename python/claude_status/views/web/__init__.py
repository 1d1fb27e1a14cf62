"""The web view: a server that is a client of the tracker, and the page that it serves."""
