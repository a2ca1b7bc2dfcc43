"""Ensemble consistency (Liang, Xian, Xiang and others)."""
