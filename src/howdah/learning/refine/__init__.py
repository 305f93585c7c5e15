"""A linear SVM that corrects the Bayes weights."""
