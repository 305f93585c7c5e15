"""JSON Lines, and JSON arrays, which are first cut into lines."""
