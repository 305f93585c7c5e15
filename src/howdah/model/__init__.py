"""The trained model: making it, asking it, and keeping it in a file."""
