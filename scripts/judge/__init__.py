"""Teaches a judge from the labelled examples. Nothing here runs in a pipeline."""
