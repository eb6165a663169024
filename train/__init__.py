"""The command that makes the shipped model."""
