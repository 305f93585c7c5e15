"""Every input, from a file or from memory, as a stream of Arrow batches."""
