"""What the tracker does for each request, in a file for each subject."""
