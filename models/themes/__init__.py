"""Themes: the points that reviews make, and the subjects that those points are about."""
