"""`lexsub serve`: substitutes over HTTP, and a playground."""
