"""What the user does, and what the badge must say."""
