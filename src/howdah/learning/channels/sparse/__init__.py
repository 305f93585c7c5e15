"""What the channels of words and of letters share: Bayes on a sparse table with a row for each feature."""
