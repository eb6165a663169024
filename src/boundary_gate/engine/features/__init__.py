"""The named inputs of the scorer."""
