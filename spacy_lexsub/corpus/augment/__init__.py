"""`lexsub augment`: the files that people have, written again with variants."""
