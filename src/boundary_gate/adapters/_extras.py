"""Say how to install a framework that is missing."""

from importlib.util import find_spec


def installed(module: str) -> bool:
    """Whether a top-level module can be imported. It is not imported."""
    try:
        return find_spec(module) is not None
    except ImportError:
        return False


def missing(extra: str, module: str) -> ImportError:
    """The error for a module that an extra would install."""
    return ModuleNotFoundError(
        f'The {extra} adapter needs the module {module}. Run pip install ".[{extra}]" in a clone of boundary-gate, '
        f'or pip install "boundary-gate[{extra}]" where boundary-gate is already installed.',
        name=module,
    )


def require(extra: str, *modules: str) -> None:
    """Raise unless each module is installed."""
    for module in modules:
        if not installed(module):
            raise missing(extra, module)
