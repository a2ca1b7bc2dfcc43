"""`crowdvoice bench headline`. `suite` runs it."""
