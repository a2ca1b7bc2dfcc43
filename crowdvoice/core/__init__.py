"""What every other package shares: schema, settings, store, readers and text."""
