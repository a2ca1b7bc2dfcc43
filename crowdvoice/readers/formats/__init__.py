"""A reader for each file format. Each turns a file into cells of text."""
