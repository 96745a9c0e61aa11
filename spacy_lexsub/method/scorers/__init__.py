"""What turns signals into a score."""
