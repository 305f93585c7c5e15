"""Gives a user's own table back with some labels changed. Start at table.py."""
