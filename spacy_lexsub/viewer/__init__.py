"""Pages on which a reader tries substitutes."""
