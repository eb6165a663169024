"""The ways in which a table shows a sign without a minus: ledger sides, arrows, words, and labels that count falls."""

import re
from collections.abc import Iterable

from boundary_gate.language.parse.headers import NEGATIVE, Header
from boundary_gate.language.parse.tokens import tokenize
from boundary_gate.language.parse.units import Unit, any_of
from boundary_gate.language.parse.vocabulary import ITEMS, is_specific, words
from boundary_gate.model.document import Row, Table
from boundary_gate.sources.facts.cells import label_headers
from boundary_gate.sources.facts.columns import Column
from boundary_gate.sources.readers.layout.words import WORDS

LEDGER_SIDE = re.compile(r"(?<=\d) ?[DC][Rr]$")
TRIANGLE = re.compile("[▲△▼] ?")
_AMOUNT = r"[$€£]?\d[\d.,]* ?(?:%|[A-Za-z]{1,8})?"
_WORDED_FALL = re.compile(
    rf"{_AMOUNT} (?:{any_of(WORDS['falls_after'])})|(?:{any_of(WORDS['falls_before'])})(?: by| of)? {_AMOUNT}", re.I
)
_DOWN_ARROW = re.compile(r"[↓⬇↘🔻🔽]\ufe0f?")
_DIRECTIONS = WORDS["rises"] | WORDS["falls"]
_INVERTED = re.compile(r"\(increase\)(?: ?/ ?| or | )decrease|decrease(?: ?/ ?| or | )\(increase\)", re.I)
_FALL, _RISE = (re.compile(rf"\b(?:{any_of(words('direction', kind))})\b", re.I) for kind in ("down_nouns", "up_nouns"))


def shows_fall(text: str, *, is_change: bool) -> bool:
    """As "16% lower" does. Outside a column of changes, an arrow may only flag a low reading."""
    return bool((" " in text and _WORDED_FALL.fullmatch(text)) or (is_change and _DOWN_ARROW.search(text)))


def is_direction(label: str) -> bool:
    """Whether it is only "up" or "down"."""
    return label.lower() in _DIRECTIONS


def trends_down(table: Table, row: Row) -> bool:
    """Whether a row says "down" in a column such as "Trend". Under "Status" that is no fall."""
    said = zip(row.labels, label_headers(table, row), strict=True)
    return any(label.lower() in WORDS["falls"] and header.lower() in WORDS["trends"] for label, header in said)


def is_ledger(table: Table) -> bool:
    """Beside a debit, "Cr" is a credit and not crore."""
    return any(cell and cell.text.endswith(("Dr", "DR")) for row in table.rows[:200] for cell in row.cells)


def is_japanese(table: Table, around: Iterable[Header], columns: Iterable[Column], currency: Unit | None) -> bool:
    """Japanese accounts mark a negative with the triangle that elsewhere, and beside "▼", is a rise."""
    if any("▲" in header.text or "△" in header.text for header in around):
        return True
    shown = "".join(cell.text for row in table.rows[:200] for cell in row.cells if cell)
    units = (currency, *(column.unit for column in columns))
    in_yen = any(unit and unit.symbol == "JPY" for unit in units) or (not currency and "¥" in shown)
    return in_yen and "▼" not in shown


def is_loss(labels: list[Header], *, of_money: bool) -> bool:
    """Whether a row prints a loss without its minus. Where nothing says money, "Weight loss" is not one."""
    signed = next((label for label in labels if label.sign), None)
    if not signed or signed.sign > 0:
        return False
    if of_money:
        return True
    tokens = tokenize(signed.text, quantities=False)
    items = [at for at, token in enumerate(tokens) if token.term in ITEMS]
    if any(tokens[at].text.lower() not in NEGATIVE for at in items):
        return True
    return not items or not any(is_specific(token.term) for token in tokens if token.term and token.term not in ITEMS)


def counts_falls(label: str) -> bool:
    """Whether a fall is printed as a positive under this label."""
    return bool(_FALL.search(label) and (_INVERTED.search(label) or not _RISE.search(label)))
