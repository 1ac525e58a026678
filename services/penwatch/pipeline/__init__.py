"""The one pipeline, and the wiring of its services in each mode."""
