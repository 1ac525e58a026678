"""Data, augmentation, fitting and export. Needs the `train` extra; serving never imports it."""
