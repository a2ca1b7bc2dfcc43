"""`crowdvoice bench themes`. `suite` runs it."""
