"""Ways to vary training pictures. All of them run on the training device."""
