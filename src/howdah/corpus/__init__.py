"""Files: reading them as documents, and writing tables."""
