"""What a user's own gates did with known errors."""

from boundary_gate.advisor.inputs import Input, Name

SCHEMA_VERSION = 1


class KnownError(Input):
    """One error that is known to have been in a run. A gate goes by the name of the stage before it."""

    _subject = "known error"

    entered: Name
    """The stage that introduced it."""
    caught_by: tuple[Name, ...]
    """Every stage whose output a gate flagged for it; empty if it got past them all."""


class Calibration(Input):
    """The outcome of each known error at every gate of one pipeline."""

    _subject = "calibration"

    schema_version: int = SCHEMA_VERSION
    stages: tuple[Name, ...]
    errors: tuple[KnownError, ...]
