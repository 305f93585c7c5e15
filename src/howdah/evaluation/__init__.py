"""How well a model did: the confusion matrix, and the figures drawn from it."""
