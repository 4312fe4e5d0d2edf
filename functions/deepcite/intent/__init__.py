"""The research contract: what the question asks for and forbids."""
