"""The functions that `import crowdvoice` offers, one module a command."""
