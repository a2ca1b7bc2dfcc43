"""The command line: flags in, one call to the Python API, text out."""
