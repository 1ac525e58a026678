"""The recipe of the shipped detectors, and the corpus that it reads."""
