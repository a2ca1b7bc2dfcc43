"""`crowdvoice bench suggest`. `suite` runs it."""
