"""Reading and writing video files and pictures."""
