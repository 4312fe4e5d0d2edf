"""The deterministic checks: offline, read-only, and the same bytes for the same input."""
