"""A file for each verb. Each takes or gives a `State`, and knows nothing of `Model`."""
