"""Our default: whole sentences that say what a summary would, with complaints in proportion."""
