"""Putting substitutes into a Doc."""
