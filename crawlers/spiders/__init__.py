"""The three spiders."""
