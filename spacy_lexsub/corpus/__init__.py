"""Reading and writing users' files, resuming, and Ray."""
