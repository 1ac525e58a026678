"""Boxes in, lasting identities out."""
