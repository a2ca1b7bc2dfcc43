"""`crowdvoice bench digest`. `suite` runs it."""
