"""Finding sources: the platforms, routing among them, and a run's searches."""
