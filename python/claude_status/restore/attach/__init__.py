"""What a terminal runs at launch. docs/attach.md has the rules."""
