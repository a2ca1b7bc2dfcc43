"""Drafts of comments that fit a grade. docs/suggest.md describes the methods."""
