"""Scores labelled texts with a model that has not learned them. Every fit and every estimate rests on these."""
