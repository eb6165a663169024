"""How many of a filing's tagged amounts `facts()` gives at the right scale, with its inline XBRL tags and without.

    python benchmarks/xbrl_scales.py FOLDER [--misses]

FOLDER holds SEC filings in HTML, as filed. Only visible amounts of money and shares are counted, and not zeros.
An amount is right if the paragraph or table row that holds it gives a fact of that size.
"""

import argparse
import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from boundary_gate import Source

_TAG = re.compile(r"</?ix:nonFraction\b[^>]*>", re.I)
_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")


class Amount(NamedTuple):
    printed: str
    value: Decimal
    row: frozenset[str]
    """The tagged numbers of its table row; empty in a paragraph."""
    context: str


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    while node := node.parent:
        yield node


def tagged_amounts(html: str) -> Iterator[Amount]:
    for node in LexborHTMLParser(html).css("ix\\:nonfraction"):
        printed, unit = node.text().strip(), (node.attributes.get("unitref") or "").lower()
        above = list(ancestors(node))
        if not _NUMBER.fullmatch(printed) or not re.search("usd|eur|shares", unit):
            continue
        if any(one.tag == "ix:header" for one in above):
            continue
        value = Decimal(printed.replace(",", "")).scaleb(int(node.attributes.get("scale") or 0))
        row = next((one for one in above if one.tag == "tr"), None)
        beside = frozenset(one.text().strip() for one in row.css("ix\\:nonfraction")) if row else frozenset()
        block = row or next(one for one in above if one.tag in ("div", "p", "body"))
        if value:
            yield Amount(printed, value, beside, " ".join(block.text(separator=" ").split()))


def misses(html: str, amounts: list[Amount]) -> list[Amount]:
    quotes = defaultdict(list)
    for fact in Source.from_bytes(html.encode(), name="filing.html").facts():
        quotes[abs(fact.value)].append(fact)

    def is_found(amount: Amount) -> bool:
        numbers = {text for text in amount.row if _NUMBER.fullmatch(text)} | {amount.printed}
        letters = amount.context.replace(" ", "")
        for fact in quotes[amount.value]:
            quoted = set(_NUMBER.findall(fact.quote))
            is_cut = fact.quote.endswith("…") and (not amount.row or fact.quote.replace(" ", "")[:20] in letters)
            if is_cut or numbers <= quoted:
                return True
        return False

    return [amount for amount in amounts if not is_found(amount)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--misses", action="store_true", help="list the amounts that were missed")
    arguments = parser.parse_args()
    total, right = 0, {"tagged": 0, "untagged": 0}
    for file in sorted(arguments.folder.glob("*.htm*")):
        html = file.read_text(encoding="utf-8", errors="replace")
        if not _TAG.search(html):
            continue
        amounts = list(tagged_amounts(html))
        total += len(amounts)
        for kind, page in (("tagged", html), ("untagged", _TAG.sub("", html))):
            missed = misses(page, amounts)
            right[kind] += len(amounts) - len(missed)
            print(f"{file.name}, {kind}: {len(amounts) - len(missed):,} of {len(amounts):,}")
            for amount in missed if arguments.misses else ():
                print(f"    {amount.printed} is {amount.value:,f}: {amount.context[:110]}")
    if not total:
        parser.error(f"{arguments.folder} has no filing with inline XBRL.")
    for kind, count in right.items():
        print(f"{kind}: {count / total:.2%} of {total:,}")


if __name__ == "__main__":
    main()
