"""Digests: what an item's reviews say, in a few of their own sentences."""
