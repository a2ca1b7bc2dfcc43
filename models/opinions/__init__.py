"""Opinions: the spans of a review that judge something or ask for something."""
