"""What a figure may be about: facts, totals over rows, earlier figures, and programs over those."""
