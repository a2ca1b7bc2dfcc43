"""Counts points and themes, estimates their cost in rating, and finds those that moved."""
