"""One line of meaning for each feature, which `explain` prints."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def _listed() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def meaning(name: str) -> str:
    """Raises KeyError for a feature that meanings.toml does not describe."""
    listed = _listed()
    if name in listed["features"]:
        return str(listed["features"][name])
    for pattern, template in listed["families"].items():
        if match := re.fullmatch(pattern, name):
            parts = match.groupdict().items()
            return str(template).format(
                **{
                    part: meaning(text)
                    if part == "feature"
                    else listed.get(part.rstrip("2"), {}).get(text, text.replace("_", " "))
                    for part, text in parts
                }
            )
    raise KeyError(name)
