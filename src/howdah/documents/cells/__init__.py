"""The cells of fields, each in one form however it was saved. Start at cleaning.py."""
