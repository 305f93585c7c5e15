"""From sums and tuned numbers to scores and probabilities."""
