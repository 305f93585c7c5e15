"""The model file. It takes and gives plain arrays, and knows none of the model's classes."""
