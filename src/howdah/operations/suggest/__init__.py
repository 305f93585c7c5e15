"""`suggest`: the rows that are most worth labelling next. Start at suggesting.py."""
