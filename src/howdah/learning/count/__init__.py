"""The pass over a corpus that makes the sums, the ledger and the sample."""
