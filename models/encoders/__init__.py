"""Texts as vectors: a frozen pretrained transformer, or the pipeline's own word vectors."""
