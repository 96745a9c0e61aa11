"""From a Doc to plain values: which words are targets, and what the encoder sees of them."""
