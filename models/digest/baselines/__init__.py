"""The baselines, and the six rivals in TP-CCI's paper. See docs/papers/tp-cci.md."""
