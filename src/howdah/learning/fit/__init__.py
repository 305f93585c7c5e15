"""Fits the numbers that the user left open, and keeps the evidence for them. Start at fitting.py."""
