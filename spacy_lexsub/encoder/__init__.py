"""The masked language model: piece ids in, tensors out. Knows nothing of spaCy or English."""
