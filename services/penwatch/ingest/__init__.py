"""Pixels in, boxes out: decoding, choosing frames and calling the detector."""
