"""Tell a result's facts from the numbers that come with any result, even an empty one."""

import re

from boundary_gate.language.lexicon import load
from boundary_gate.model.records import Fact

_FIELD, _ENVELOPE, _NOTHING_FOUND, _SHELL_TIMING = (
    re.compile("|".join(load("gate")["bookkeeping"][name]), re.IGNORECASE)
    for name in ("fields", "envelopes", "nothing_found", "shell_timing")
)


def is_bookkeeping(fact: Fact) -> bool:
    """Whether it tells of the request and not of what was asked for. An empty result's count of zero does too."""
    if not fact.value or _NOTHING_FOUND.match(fact.quote) or _SHELL_TIMING.fullmatch(fact.quote):
        return True
    path = fact.cell or ""
    keys = [re.sub(r"[\W_]", "", key) for key in path.split(".")[1:]] if path.startswith("$.") else []
    if keys and _ENVELOPE.fullmatch(keys[0]):
        return True
    # In a row of a list, the same names are the data's own.
    return bool(keys and "[" not in path and _FIELD.fullmatch(keys[-1]))
