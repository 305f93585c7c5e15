"""From leave-one-out scores to a recipe of tuned numbers."""
