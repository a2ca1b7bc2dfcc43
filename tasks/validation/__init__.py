"""The checks of a batch and of the store: expectations, drift, and their verdicts."""
