"""Sheep welfare monitoring from pen cameras."""
