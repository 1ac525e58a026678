"""Tracks and episodes in; time budgets, flags and a pen score out."""
