"""How a stage runs: its inputs, its outcome, and the map in this process or on Dask."""
