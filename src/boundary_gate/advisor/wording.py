"""How names and shares are written, in the table, the plot and messages alike."""

from collections.abc import Callable

from boundary_gate.advisor.rows import Handoff, Interval

_READERS_NAMED = 3


def plain(name: str) -> str:
    """A user's text with its control codes spelled out."""
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in name)


def arrow(handoff: Handoff, write: Callable[[str], str] = plain) -> str:
    """A boundary's name."""
    author, *readers = map(write, (*handoff.boundary, *handoff.also_to))
    if len(readers) > _READERS_NAMED:
        readers[_READERS_NAMED - 1 :] = [f"{len(readers) - _READERS_NAMED + 1} more"]
    return f"{author} -> {', '.join(readers)}"


def percent(share: float) -> str:
    """To one decimal, or to two digits where that would show a small share as none."""
    return f"{100 * share:.2g}%" if 0 < share < 0.001 else f"{share:.1%}"


def span(interval: Interval) -> str:
    """An interval's two ends."""
    return " to ".join(map(percent, interval))


def counted(number: int, noun: str) -> str:
    """A number with its noun, singular or plural."""
    return f"{number} {noun}{'' if number == 1 else 's'}"
