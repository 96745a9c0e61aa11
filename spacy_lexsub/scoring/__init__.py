"""The benchmarks' metrics, and the scorer that `spacy evaluate` calls."""
