"""A spider for each site."""
