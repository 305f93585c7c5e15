"""Documents on their way through Howdah, wherever they came from."""
