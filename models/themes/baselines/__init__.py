"""The methods that know a theme by its words. They find no points."""
