"""What a terminal runs at launch. docs/restore.md has the rules."""
