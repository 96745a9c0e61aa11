"""The defaults that the function, the command and the registered augmenter share."""

RATE = 0.03
MIN_SCORE = 0.45
