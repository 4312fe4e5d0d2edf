"""From draft to report: parsing, patching, evidence and rendering."""
