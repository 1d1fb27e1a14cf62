"""States, events and the rules between them. Nothing here touches a clock, file or process."""
