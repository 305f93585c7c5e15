"""How well a model did: the confusion matrix, the figures drawn from it, and their reports."""
