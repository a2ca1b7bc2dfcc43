"""`crowdvoice bench rank`. `suite` runs it."""
