"""How figures are written: the lexicon, the parsers and the claims of a text."""
