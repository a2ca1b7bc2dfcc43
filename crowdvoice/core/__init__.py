"""What every other package shares: the schema, errors, files, the workspace and text."""
