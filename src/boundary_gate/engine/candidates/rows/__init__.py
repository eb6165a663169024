"""Queries over the rows of a table, built for the figures whose wording asks for them."""
