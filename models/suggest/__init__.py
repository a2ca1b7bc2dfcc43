"""Drafts of comments that fit a grade. docs/methods/suggest.md describes the methods."""
