"""The benchmarks: a folder for each suite, and what they share."""
