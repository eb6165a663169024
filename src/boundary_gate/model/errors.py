"""The exceptions that a caller can act on."""


class GateError(Exception):
    """Base of every error that this library raises on purpose."""


class SourceError(GateError):
    """A source is missing or cannot be read. The message names the source and the cause."""


class LimitError(SourceError):
    """An input is past a limit. The message names the input, the limit and how to raise it."""


class SettingError(GateError, ValueError):
    """An argument or option has a value that cannot be used."""
