"""XML as nested data."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from boundary_gate.language.lexicon import load
from boundary_gate.model.errors import SourceError
from boundary_gate.model.limits import Limits, check_limit
from boundary_gate.sources.readers.fields import as_cell
from boundary_gate.sources.readers.tagged import typed_value
from boundary_gate.sources.readers.values import is_prose

_FEWEST = 3  # records with no figures, which can still be counted
_PROLOGUE = re.compile(r"(?:\s|<\?[^>]*+>|<!--.*?-->)*+(?P<doctype><!DOCTYPE\s[^\[>]*+(?:\[.*?\]\s*+)?>)?", re.S | re.I)
_FIGURE_IN_TAG = re.compile(
    r"""<([\w:.-]++)(?:[^<>]{0,300}>-?\d[\d.,]*+</|[^<>]{0,300}=["']-?\d[\d.,]*+["'][^<>]{0,300}/>)"""
)
_LEAD_IN = re.compile(r"\A\s*+(?:[A-Za-z][\w ]{0,30}: *+)?(?=<)")
_PAGE_TAGS = frozenset(" ".join([*load("markup")["tags"].values(), load("markup")["attributes"]["idle_tags"]]).split())


class _UnreadError(SourceError):
    """Fatal for a whole text, but not for a few lines of a longer one."""


def xml_data(text: str, name: str, limits: Limits, *, is_claimed: bool = False) -> object:
    """The data of a text that is XML with figures or records in it, or `None`."""
    if not text.lstrip().startswith("<") or (root := _parse(text, name, limits, is_claimed)) is None:
        return None
    is_mixed = any((it.tail or "").strip() or (len(it) and (it.text or "").strip()) for it in root.iter())
    records = (Counter(it.tag for it in parent if len(it) or it.attrib) for parent in root.iter())
    has_records = any(count >= _FEWEST for each in records for count in each.values())
    if is_mixed or not (has_records or any(map(_has_figure, root.iter()))):
        return None

    def data(element: Element, depth: int) -> object:
        check_limit(limits, "max_depth", depth, name)
        listed = {_local(key): [typed_value(value)] for key, value in element.items()}
        for child in element:
            listed.setdefault(_local(child.tag), []).append(data(child, depth + 1))
        fields = {key: each[0] if len(each) == 1 else each for key, each in listed.items()}
        content = typed_value((element.text or "").strip())
        return fields | {_local(element.tag): content} if fields and content is not None else fields or content

    return data(root, 0)


def find_xml(lines: Sequence[str], name: str, limits: Limits) -> Iterator[tuple[range, object]]:
    """XML that takes whole lines of a longer text, perhaps after a word such as "Result:"."""
    for is_markup, run in groupby(range(len(lines)), lambda number: bool(_LEAD_IN.match(lines[number]))):
        numbers = list(run) if is_markup else []
        text = "\n".join(_LEAD_IN.sub("", lines[number], 1) for number in numbers)
        with suppress(_UnreadError):
            if has_tagged_figures(text) and (data := xml_data(text, name, limits)):
                yield range(numbers[0], numbers[-1] + 1), data


def has_tagged_figures(text: str) -> bool:
    """Whether several figures stand in tags that are not those of a web page or a drawing."""
    tags = (tag.lower() for tag in _FIGURE_IN_TAG.findall(text))
    return sum(tag not in _PAGE_TAGS for tag in tags) > 1


def _parse(text: str, name: str, limits: Limits, is_claimed: bool) -> Element | None:
    """The text is parsed inside an element, where no DTD may stand, so no entity is ever declared or fetched."""
    check_limit(limits, "max_cells", text.count("</") + text.count("="), name)
    prologue = found[0] if (found := _PROLOGUE.match(text)) else ""
    if found and "<!ENTITY" in (found["doctype"] or ""):
        raise _UnreadError(f"{name} is not in a supported format: it is XML that declares entities. Expand them first.")
    lines = "\n" * prologue.count("\n")
    try:
        return ElementTree.fromstring(f"<root>{lines}{text[len(prologue) :]}</root>")
    except (ElementTree.ParseError, UnicodeEncodeError) as error:
        if is_claimed or "<?xml" in prologue or (found and found["doctype"]):
            raise _UnreadError(f"{name} is not valid XML: {str(error).partition(', column')[0]}.") from error
        return None


def _has_figure(element: Element) -> bool:
    """The attributes of an element of running text, such as its score, are only about that text."""
    text = (element.text or "").strip()
    if "\n" in text or is_prose(text):
        return False
    return any(as_cell(_local(key), value, "") for key, value in (*element.items(), (element.tag, text)))


def _local(name: str) -> str:
    """Without its namespace."""
    return name.rpartition("}")[2]
