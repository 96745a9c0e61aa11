"""Variants of texts and Docs, for training data."""
