"""What a model holds, its kind, and scoring with it."""
