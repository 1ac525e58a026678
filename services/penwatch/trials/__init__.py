"""Simulated pens put through the real chain, to learn from and to measure by."""
