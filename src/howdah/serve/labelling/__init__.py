"""The server behind `howdah label`, and in page/ the page itself. Start at running.py."""
