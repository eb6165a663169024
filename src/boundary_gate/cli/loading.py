"""Import a user's pipeline by its name."""

import os
import pkgutil
import sys
from typing import Any

from boundary_gate import SettingError


def load_pipeline(name: str) -> Any:
    """The object that "module:name" stands for."""
    sys.path.insert(0, os.getcwd())  # as with python -m, which a console script does not do
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise SettingError(
            f"Cannot load the pipeline {name!r}: {error}. Name it as in my_module:my_pipeline."
        ) from None
