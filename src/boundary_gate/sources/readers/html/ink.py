"""Text that is on the page and cannot be seen: it has the colour of its ground, or no size."""

import re
from collections.abc import Callable
from typing import NamedTuple

from selectolax.lexbor import LexborNode

# Most pages set none of this, and need no look at each text's ancestors.
_MAY_HIDE = re.compile(
    r"""(?<![\w-])color\s*[:=]["'\s]*(?:white|#f{3}|transparent|rgba?\(\s*255|rgba)|font-size:\s*0""", re.I
)
_COLOUR = re.compile(r"(?<![\w-])color:([^;!]+)")
_GROUND = re.compile(r"background(?:-color|-image)?:([^;!]+)")
_SIZE = re.compile(r"(?<![\w-])font(?:-size)?:([^;!]+)")
_WHITE = re.compile(r"white|#?(?:fff|ffffff)|rgba?\(255,255,255(?:,1)?\)")
_CLEAR = re.compile(r"transparent|rgba\(\d+,\d+,\d+,0\)")
_NO_SIZE = re.compile(r"0(?:\.0*)?(?:px|pt|r?em|%)?")
_INHERITED = ("", "inherit", "none", "transparent")


class _Look(NamedTuple):
    colour: str = ""
    ground: str = "white"
    size: str = ""


class Ink:
    """Colours and sizes, as elements hand them down."""

    def __init__(self, page: str, style: Callable[[LexborNode], str], *, is_ground_known: bool) -> None:
        """The ground is not known where a style sheet that was not read may paint it."""
        self._style, self._may_hide = style, bool(_MAY_HIDE.search(page))
        self._page = _Look() if is_ground_known else _Look(ground="unknown")
        self._looks: dict[int, _Look] = {}

    def hides(self, element: LexborNode | None) -> bool:
        """Whether the text that stands directly in an element is invisible."""
        if not self._may_hide:
            return False
        look = self._look(element)
        is_white_on_white = _WHITE.fullmatch(look.colour) and _WHITE.fullmatch(look.ground)
        return bool(is_white_on_white or _CLEAR.fullmatch(look.colour) or _NO_SIZE.fullmatch(look.size))

    def _look(self, element: LexborNode | None) -> _Look:
        unknown = []
        while element is not None and element.tag != "html" and element.mem_id not in self._looks:
            unknown.append(element)
            element = element.parent
        look = self._looks.get(element.mem_id, self._page) if element is not None else self._page
        for node in reversed(unknown):
            style, attributes = self._style(node), node.attributes
            colour = _last(_COLOUR, style) or (attributes.get("color") or "").lower()
            ground = _last(_GROUND, style) or (attributes.get("bgcolor") or attributes.get("background") or "").lower()
            ground = look.ground if ground in _INHERITED or look.ground == "unknown" else ground
            look = _Look(look.colour if colour in ("", "inherit") else colour, ground, _last(_SIZE, style) or look.size)
            self._looks[node.mem_id] = look
        return look


def _last(declaration: re.Pattern[str], style: str) -> str:
    return str(next(reversed(declaration.findall(style)), ""))
