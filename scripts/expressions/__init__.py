"""Builds what the English lexicon knows of terms, names and idioms."""
