"""Our default: two short remarks from related works make one draft."""
