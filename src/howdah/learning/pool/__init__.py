"""What can be learned from unlabelled rows: vectors for their words, and which of them to label."""
