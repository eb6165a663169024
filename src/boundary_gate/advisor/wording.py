"""How names and shares are written, in the table, the plot and messages alike."""

from boundary_gate.advisor.rows import Interval


def plain(name: str) -> str:
    """A user's text with its control codes spelled out."""
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in name)


def arrow(boundary: tuple[str, str]) -> str:
    """A boundary's name."""
    return " -> ".join(map(plain, boundary))


def percent(share: float) -> str:
    """To one decimal, or to two digits where that would show a small share as none."""
    return f"{100 * share:.2g}%" if 0 < share < 0.001 else f"{share:.1%}"


def span(interval: Interval) -> str:
    """An interval's two ends."""
    return " to ".join(map(percent, interval))


def counted(number: int, noun: str) -> str:
    """A number with its noun, singular or plural."""
    return f"{number} {noun}{'' if number == 1 else 's'}"
