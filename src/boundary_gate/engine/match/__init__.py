"""Choose the source facts that a figure is about, and only then compare values."""
