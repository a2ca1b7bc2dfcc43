"""The baselines, and the six rivals in TP-CCI's paper. docs/digest.md names their departures."""
