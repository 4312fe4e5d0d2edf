"""Getting, storing and searching the texts that a report may cite."""
