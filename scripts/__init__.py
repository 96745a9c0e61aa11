"""What builds the lexicon and makes the figures in the docs. None of it is in the wheel."""
