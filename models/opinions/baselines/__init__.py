"""What the reader must beat."""
