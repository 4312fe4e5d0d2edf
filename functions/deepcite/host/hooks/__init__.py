"""The hooks of Claude Code. They need only the standard library until a run is known to be active."""
