"""The ten stages, and `stages`, which runs one. Each reads inputs, calls the logic, and writes."""
