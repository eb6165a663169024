"""Text in, typed spans out. Claims and sources share these parsers."""
