"""Layout rules that the readers share: what is a value, a header, a section, a title."""
