"""`crowdvoice bench sentiment`. `suite` runs it."""
