"""The sources that came with a gate's latest calls. While it holds them, equal ones are not read again."""

import threading
from collections.abc import Iterable

from boundary_gate.sources.shared import Content
from boundary_gate.sources.source import Source

_MOST_CHARACTERS = 500_000
_LEAST_CHARACTERS = 2_000  # what any source counts as, so that the number of them is bounded too


class Recent:
    def __init__(self) -> None:
        self._sizes: dict[Content, int] = {}
        """The one that was used longest ago comes first."""
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type["Recent"], tuple[()]]:
        return Recent, ()

    def hold(self, sources: Iterable[Source]) -> None:
        """Hold one call's sources, whatever their size, and as many earlier ones as there is room for."""
        latest = {each: max(each.size, _LEAST_CHARACTERS) for source in sources for each in source._contents}
        if not latest:
            return
        with self._lock:
            earlier = {each: size for each, size in self._sizes.items() if each not in latest}
            excess = sum(earlier.values()) - _MOST_CHARACTERS
            while excess > 0:
                excess -= earlier.pop(next(iter(earlier)))
            self._sizes = earlier | latest
