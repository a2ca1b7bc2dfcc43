"""Our method: a classifier for each source, adapted to each domain by its text alone."""
