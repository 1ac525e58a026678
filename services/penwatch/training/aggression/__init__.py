"""Training the aggression LSTM, on labelled recordings or on simulated pens."""
