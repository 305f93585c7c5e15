"""The formulas that turn sums into weights."""
