"""From paths to bytes and lines."""
