"""A sheep pen with known truth, for the demo, for training and for tests."""
