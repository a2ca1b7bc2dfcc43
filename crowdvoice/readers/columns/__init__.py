"""Which column is which field, and how its values are parsed."""
