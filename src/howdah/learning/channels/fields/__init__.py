"""The channel of the columns beside the text. Start at channel.py."""
