"""A run or an audit as one self-contained HTML page."""
