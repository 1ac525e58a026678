"""Alerts: what raises them, their life, and who is told."""
