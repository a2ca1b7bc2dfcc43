"""Tells whether a row is a stored review, an edit of one, or new. `matching` decides."""
