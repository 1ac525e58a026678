"""From videos to a set of pictures that is ready to be corrected."""
