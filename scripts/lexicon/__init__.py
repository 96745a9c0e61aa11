"""Rebuilds the English lexicon from its sources. Nothing here runs in a pipeline."""
