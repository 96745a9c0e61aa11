"""Learns from labelled word pairs to judge others. Nothing here runs in a pipeline."""
