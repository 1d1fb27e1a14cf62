"""The dashboard and the sidebar. They show the board and decide no state."""
