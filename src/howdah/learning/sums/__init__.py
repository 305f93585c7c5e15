"""The table of sums, and its arithmetic."""
