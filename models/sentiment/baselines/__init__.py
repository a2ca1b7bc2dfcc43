"""The baselines and the paper's rivals. See docs/papers/ensemble-consistency.md."""
