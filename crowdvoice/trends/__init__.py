"""Counts themes by month, and finds those that moved."""
