"""The six steps: what to do next, whether it was done well enough, and what follows from it."""
