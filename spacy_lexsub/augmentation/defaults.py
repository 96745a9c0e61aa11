"""The defaults that the function, the command and the registered augmenter share."""

RATE = 0.05
MIN_SCORE = 0.5
