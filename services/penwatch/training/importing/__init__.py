"""Detectors that were trained elsewhere, made into Penwatch models."""
