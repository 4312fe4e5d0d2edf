"""The engine that needs no model: a brief of the sources' own sentences."""
