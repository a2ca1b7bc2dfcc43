"""Sentiment: whether a review is positive, in a domain that may have no labels."""
