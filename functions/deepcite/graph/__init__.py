"""The knowledge graph: the key findings of shipped runs, with their evidence, in Navigator's format."""
