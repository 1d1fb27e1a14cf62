"""The commands. They reach the tracker only through `client`."""
