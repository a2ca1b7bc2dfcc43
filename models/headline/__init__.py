"""Headline: a short title for a review, and its polarity."""
