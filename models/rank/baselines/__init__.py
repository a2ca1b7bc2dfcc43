"""The baselines, and the rivals in Caps-Truth's paper."""
