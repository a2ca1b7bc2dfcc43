"""The baselines and the paper's rivals. docs/sentiment.md names each departure."""
