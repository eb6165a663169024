"""Lines of text with positions. x grows to the right and y downwards, in any one unit."""

from dataclasses import dataclass

from boundary_gate.sources.readers.layout.words import Kind


@dataclass(slots=True)
class Chunk:
    """Words with no more than a space between them."""

    x0: float
    x1: float
    text: str
    kind: Kind

    @property
    def middle(self) -> float:
        return (self.x0 + self.x1) / 2


class Line:
    """All the text on one baseline of one column. A reader works out `chunks` only when asked."""

    __slots__ = ("_chunks", "bottom", "size", "text", "top", "where", "x0", "x1")

    def __init__(self, text: str, x0: float, x1: float, top: float, bottom: float, where: str | None = None) -> None:
        self.text = text
        self.x0 = x0
        self.x1 = x1
        self.top = top
        self.bottom = bottom
        self.size = bottom - top
        self.where = where
        self._chunks: list[Chunk] | None = None

    @property
    def chunks(self) -> list[Chunk]:
        if self._chunks is None:
            self._chunks = self.split()
        return self._chunks

    def split(self) -> list[Chunk]:
        """Its chunks from left to right."""
        raise NotImplementedError

    def may_be_row(self) -> bool:
        """False if it is plain, without splitting it, that it holds no cells."""
        return True

    def is_bold(self) -> bool:
        return False

    def gap_below(self, above: "Line") -> float:
        """The white space between it and a line above, in line heights."""
        return (self.top - above.bottom) / self.size
