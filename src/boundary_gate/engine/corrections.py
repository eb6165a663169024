"""Write the right value the way that the writer wrote the wrong one."""

import math
import re
from decimal import ROUND_HALF_UP, Decimal
from itertools import pairwise

from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.claims.visible import Visible
from boundary_gate.language.parse.inflection import counts_noun, inflect, is_one
from boundary_gate.language.parse.numerals import AND_A_HALF, MULTIPLES, spell
from boundary_gate.language.parse.units import CURRENCY_MARKS, PERCENT, any_of
from boundary_gate.language.parse.writing import SCALE_NAMES, currency_mark, decimals_of

_WORST_ROUNDING = 0.04  # more decimals are added until rounding moves the value by less than this
_SEPARATOR = re.compile(r"\D")
_FULL_WIDTH = str.maketrans("0123456789", "０１２３４５６７８９")
_DETERMINER = re.compile(r"\b(?:an?|the|its|their|our|this) [*_]*$", re.IGNORECASE)
_SIGN_WORD = re.compile(r"(?:minus|negative)\s+", re.IGNORECASE)
_MINUS = re.compile(r"\\?[-−–‐‑‒﹣－˗➖△]|&minus;|&ndash;|&#8722;|\\u2212")
_MARK = re.compile(rf"\\?(?:{any_of(CURRENCY_MARKS)}) ?")


def write_correction(
    figure: Figure, text: str, target: float, slack: float, currency: str | None
) -> tuple[str | None, bool]:
    """Replacement text for the figure's span, and whether the words around it would still be true."""
    if not math.isfinite(target) or abs(target) > 1e24:
        return None, True
    shown = figure.shown or Visible.of(text)
    numeral = shown.cut(*(figure.offset + at for at in figure.quantity.digits))
    a, b = numeral.span(0, len(numeral.text))
    before, after = text[figure.start : a], text[b : figure.end].removesuffix(AND_A_HALF)
    if rescaled := _other_scale_word(figure, after, abs(target)):
        after, target, slack = rescaled[0], target / rescaled[1], slack / rescaled[1]
    digits = _digits(figure, numeral.text, abs(target), slack)
    if figure.quantity.pieces:
        digits = _in_pieces(figure, shown.text, abs(target))
    if figure.quantity.form == "ordinal":
        if not digits.isdecimal():
            return None, True
        after = _ordinal_ending(int(digits)) + after[2:]
    if currency:
        before, swapped = _MARK.subn(lambda _: currency_mark(currency), before, count=1)
        if not swapped:
            return None, True
    after, agrees = _in_agreement(figure, text, numeral.text, digits, after)
    styled = _as_written(digits, numeral)
    written, fits = before + styled + after, True
    if target and (target < 0) != (figure.sign < 0):
        written, fits = _with_other_sign(figure, before, styled, after)
    fits &= agrees
    # "Over $5" does not become true by writing the exact figure in it.
    if figure.quantity.qualifier in ("over", "under") and not figure.quantity.is_peak:
        fits &= _keeps_bound(figure, digits, abs(target))
    return (written if written != text[figure.start : figure.end] else None), fits


def _in_agreement(figure: Figure, text: str, old: str, new: str, after: str) -> tuple[str, bool]:
    """The rest of the span, in the number of the new digits, and whether the words beyond it agree with them too."""
    quantity, following = figure.quantity, text[figure.end : figure.end + 60]
    if old.lower() in MULTIPLES:
        return " times", True
    if after.lower().startswith("fold") and not new.isalpha():
        return f"-{after}", True
    if quantity.pieces:
        return inflect(after, plural=not is_one(new.rpartition(" ")[2])), True
    was_one, now_one = is_one(old.rpartition(" ")[2]), is_one(new)  # "half an hour" is singular too
    if was_one == now_one or quantity.scale or quantity.form != "plain":
        return after, True
    if not (quantity.unit or after):
        return after, not counts_noun(following, plural=now_one)
    if was_one and _DETERMINER.search(text, max(0, figure.start - 9), figure.start):
        return after, True  # "a 1 year lease"
    inflected = inflect(after, plural=was_one)
    return inflected, inflected == after or not following.startswith(("'", "’"))  # "a week's notice"


def _as_written(digits: str, numeral: Visible) -> str:
    """New digits with the old ones' escapes and width. Markup that stood among them follows, to stay paired."""
    if numeral.written(0, len(numeral.text)) == numeral.text:
        return digits
    forms = {ord(mark[0]): numeral.written(*mark.span()) for mark in re.finditer(r"[.,]", numeral.text)}
    between = "".join(numeral.original[a:b] for a, b in zip(numeral.ends, numeral.starts[1:], strict=False))
    digits = digits.translate(_FULL_WIDTH) if "０" <= numeral.written(0, 1) <= "９" else digits
    return digits.translate(forms) + "".join(filter(str.isprintable, between))


def _ordinal_ending(number: int) -> str:
    return "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")


def _in_pieces(figure: Figure, text: str, value: float) -> str:
    """From the first digit of "2 hours and 20 minutes" to its last, for a value in the smallest unit."""
    smallest = figure.quantity.pieces[-1]
    assert smallest.unit
    written, rest = "", round(value, decimals_of(smallest.step))
    for part, following in pairwise(figure.quantity.pieces):
        assert part.unit
        count, rest = divmod(rest, round(part.unit.size / smallest.unit.size))
        words = text[figure.offset + part.digits[1] : figure.offset + following.digits[0]]
        if count or written:
            written += f"{count:.0f}" + inflect(words, plural=count != 1)
    return f"{written}{rest:.{decimals_of(smallest.step)}f}"


def _other_scale_word(figure: Figure, after: str, value: float) -> tuple[str, float] | None:
    """Where only "million" or "billion" is wrong: the text after the digits with the right word, and the factor."""
    quantity = figure.quantity
    wrong = SCALE_NAMES.get(quantity.scale or 1)
    if not wrong or wrong not in after:
        return None
    factors = (
        (name, scale / (quantity.scale or 1))
        for scale, name in SCALE_NAMES.items()
        if name != wrong and scale not in (1e5, 1e7)
    )
    return next(
        ((after.replace(wrong, name), k) for name, k in factors if abs(value / k - quantity.size) <= quantity.step / 2),
        None,
    )


def _keeps_bound(figure: Figure, digits: str, target: float) -> bool:
    shown = float(re.sub(r"[^\d.]", "", digits).rstrip(".") or 0) if digits.count(".") < 2 else target
    return target >= shown if figure.quantity.qualifier == "over" else target <= shown


def _with_other_sign(figure: Figure, before: str, digits: str, after: str) -> tuple[str, bool]:
    by_words = figure.direction if figure.relation else 0 if figure.tabular and figure.polarity > 0 else figure.polarity
    if figure.sign >= 0:
        if figure.quantity.bracketed:
            return f"{before[:1]}-{before[1:].lstrip('+')}{digits}{after}", not by_words
        if figure.quantity.spelled and digits[:1].isalpha():
            return f"minus {before}{digits.lower()}{after}", not by_words
        return f"-{before.replace('+', '', 1)}{digits}{after}", not by_words
    if not (figure.quantity.sign or figure.negative_brackets):
        return f"+{before}{digits}{after}", False
    if after == "-":
        return before + digits, by_words >= 0
    if _SIGN_WORD.match(before):
        return _SIGN_WORD.sub("", before, count=1) + digits + after, by_words >= 0
    if _MINUS.search(before):
        is_signed_change = figure.relation == "change" and not (figure.bare or figure.working or figure.operand_of)
        return _MINUS.sub("+" if is_signed_change else "", before, count=1) + digits + after, by_words >= 0
    if "(" not in before:  # a sign in a form that cannot be taken out
        return before + digits + after, False
    return before.replace("(", "", 1) + digits + after.replace(")", "", 1), by_words >= 0


def _digits(figure: Figure, written: str, value: float, slack: float) -> str:
    quantity = figure.quantity
    if re.search(r"\d[eE]|10 ?[\^⁻⁰¹²³⁴⁵⁶⁷⁸⁹]", written):
        return f"{value:.{max(0, len(quantity.number.as_tuple().digits) - 1)}e}"
    is_rate = figure.dimension == PERCENT  # a source's "28%" is not "28.0%"
    known = decimals_of(2 * slack) if slack else 12
    decimals = min(decimals_of(quantity.step), known if value > 100 * quantity.size or is_rate else 12)
    while decimals < max(known, 1) and value:
        rounded = round(value, decimals)
        if abs(rounded - value) <= _WORST_ROUNDING * value and (
            rounded != quantity.size or abs(rounded - value) <= quantity.step / 2
        ):
            break
        decimals += 1
    last_place = Decimal(1).scaleb(-decimals if value < 1e15 else 0)
    plain = f"{Decimal(f'{value:.15g}').quantize(last_place, ROUND_HALF_UP):,f}"
    if quantity.spelled:
        if figure.dimension == PERCENT and quantity.digits[1] == quantity.end:
            return f"{plain}%"  # for "two thirds"
        in_words = spell(int(plain)) if plain.isdecimal() and int(plain) < 100 else plain
        return in_words.capitalize() if written[0].isupper() else in_words
    separators = [] if re.search("[/¼-¾⅓-⅞]", written) else _SEPARATOR.findall(written)
    point = separators.pop() if quantity.step < 1 and separators else "," if separators[:1] == ["."] else "."
    ungrouped = figure.bare or (not separators and quantity.number >= 1000)
    group = "" if ungrouped else separators[0] if separators else "." if point == "," else ","
    whole, _, fraction = plain.partition(".")
    whole = whole.removeprefix("0") if written[0] == "." and fraction else whole  # as in "r = .41"
    return whole.replace(",", group) + (point + fraction if fraction else "")
