"""Our method: it groups opinions into points, names them, and gathers them into themes."""
