"""Which texts to hold out of a model, with which near-copies, and how to take them out of its sums."""
