"""The append-only store of reviews: what goes in, what is known already, and what is removed."""
