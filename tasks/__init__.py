"""One module a stage: read inputs, call the logic, write outputs."""
