"""One module for each kind of file, with its reader and, if it can be an output, its writer."""
