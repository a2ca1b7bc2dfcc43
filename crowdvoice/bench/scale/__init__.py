"""`crowdvoice bench scale`. `suite` runs it."""
