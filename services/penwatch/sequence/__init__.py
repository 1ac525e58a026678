"""Tracks in, aggression episodes out."""
