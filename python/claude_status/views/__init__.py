"""The dashboard, the sidebar and the web view. They draw, and decide nothing."""
