"""What the stages keep under data/, and how they know that it is current."""
