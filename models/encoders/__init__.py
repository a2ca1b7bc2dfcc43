"""Texts as vectors: pretrained and tuned transformers, a student, and our own word vectors."""
