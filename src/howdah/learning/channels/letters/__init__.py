"""The channel of spelling: the n-grams of two and of four letters in a word."""
