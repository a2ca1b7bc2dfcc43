"""Capabilities, their methods and the word vectors that they share."""
