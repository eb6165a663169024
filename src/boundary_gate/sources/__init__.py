"""Loading sources, and reading them into facts."""
