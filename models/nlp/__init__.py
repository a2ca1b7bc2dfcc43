"""The text layer that all capabilities share."""
