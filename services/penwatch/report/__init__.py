"""The files and pictures that people read."""
