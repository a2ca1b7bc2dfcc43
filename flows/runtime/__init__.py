"""The processes behind a run: launching, workers, recovery and serving."""
