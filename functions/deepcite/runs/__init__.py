"""The run directory: where it is, its frozen settings, seals and journal."""
