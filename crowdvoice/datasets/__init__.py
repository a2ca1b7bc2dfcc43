"""Pinned public data sets: `catalog` gets their files, and `recipes` reads them."""
