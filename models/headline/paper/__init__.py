"""Seq2seq MMoE (Yang and Che): one network that writes a title and tells its polarity."""
