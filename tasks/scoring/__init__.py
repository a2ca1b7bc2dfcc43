"""How the score stage finds what is new, and scores it: by review, or by item."""
