"""Our default: the review's own phrase that is likeliest to match a person's title."""
