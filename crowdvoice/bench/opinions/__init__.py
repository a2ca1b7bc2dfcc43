"""Trains the reader of opinions, and measures it."""
