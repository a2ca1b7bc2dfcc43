"""The baseline, and the networks that the paper's is compared with."""
