"""Ranks: which of an item's reviews, or a question's answers, are the most credible."""
