"""Figures that are computed from others: by shown arithmetic, or by a relation that the wording names."""
