"""The abbreviations that a document defines for itself, read as a handoff's are."""

from boundary_gate.language.claims.abbreviations import find_abbreviations

__all__ = ["find_abbreviations"]
