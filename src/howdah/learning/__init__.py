"""From documents to sums, and from sums to a scorer."""
