"""The pass over a corpus that makes the sums and the tuning sample."""
