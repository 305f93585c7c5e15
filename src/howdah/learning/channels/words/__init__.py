"""The channel of words and longer n-grams, which every model has."""
