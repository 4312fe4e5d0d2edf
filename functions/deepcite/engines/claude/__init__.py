"""The engine that does each task through `claude -p`."""
