"""Ensemble consistency (Liang, Xian, Xiang and others), and the rivals that share its parts."""
