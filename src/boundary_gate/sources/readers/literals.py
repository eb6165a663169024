"""Printed Python data, as `str(rows)` gives it. The text is parsed, and nothing in it is ever run."""

import ast
import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from boundary_gate.model.limits import Limits, check_limit
from boundary_gate.sources.readers.plain import distinct_keys

_START = re.compile(r"\s*+(?:[\[({]|[A-Za-z_][\w.]*+\()")
_RECORDS = re.compile(r"\s*+\[[({]")
# A string, to be kept as it is, or a repr that is not Python: <Tier.GOLD: 'gold'>, <class 'int'>.
_ANGLED = re.compile(r"""('(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+")|<(?:\w+\.(\w+): )?[^<>\n]{1,200}>""")
_STRAY_ESCAPE = re.compile(r"""(\\[\\'"abfnrtvxuUN0-7\n])|\\""")
_NAMES = {"nan": None, "NaN": None, "inf": None, "NaT": None, "null": None, "true": True, "false": False}
_MOMENTS = {"date": date, "datetime": datetime, "time": time}
_MAPPINGS = ("dict", "OrderedDict", "RealDictRow")


def printed_data(text: str, name: str, limits: Limits) -> list[object] | None:
    """The values that a text prints, one to a line, or `None` if it is anything else. A "..." is `Ellipsis`."""
    if not _START.match(text):
        return None
    if _RECORDS.match(text) and not text.rstrip().endswith("]") and "\n" not in text.strip():
        last = max(text.rfind("), ("), text.rfind("}, {"))  # A long result is often cut off within a record.
        text = f"{text[: last + 1]}, ...]" if last > 0 else text
    if not text.rstrip().endswith(("]", ")", "}")):
        return None
    check_limit(limits, "max_cells", text.count(", "), name)
    code = _ANGLED.sub(lambda found: found[1] or repr(found[2]), text.strip())
    code = _STRAY_ESCAPE.sub(lambda found: found[1] or r"\\", code)  # The parser would warn of it.
    try:
        lines = ast.parse(code).body
        values = [_value(line.value) for line in lines if isinstance(line, ast.Expr)]
    except (SyntaxError, ValueError, TypeError, ArithmeticError, MemoryError):
        return None
    # "(1,200)" is an amount in brackets, and Python would print a space after its comma.
    is_data = all(isinstance(value, dict | list) or (isinstance(value, tuple) and _is_tuple(text)) for value in values)
    return values if is_data and len(values) == len(lines) else None


def _is_tuple(text: str) -> bool:
    return ", " in text or ",)" in text


def _value(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value):
            return value
        case ast.UnaryOp(ast.USub(), operand):
            return None if (number := _value(operand)) is None else -number
        case ast.List(items) | ast.Set(items):
            return [_value(item) for item in items]
        case ast.Tuple(items):
            return tuple(_value(item) for item in items)
        case ast.Dict(keys, values):
            return {_value(key): _value(value) for key, value in zip(keys, values, strict=True) if key}
        case ast.Name(word) | ast.Attribute(attr=word) if word in _NAMES:
            return _NAMES[word]
        case ast.Call(ast.Name(kind) | ast.Attribute(attr=kind), arguments, keywords):
            named = {keyword.arg or "": keyword.value for keyword in keywords}
            return _constructed(kind, [_value(argument) for argument in arguments], named)
    raise ValueError("not a literal")


def _constructed(kind: str, arguments: list[Any], keywords: dict[str, ast.expr]) -> object:
    """What a repr such as Decimal('1.50'), np.int64(3) or Row(port='Leith') stands for."""
    if kind == "Decimal":
        return Decimal(*arguments)
    if kind in _MOMENTS:
        return _MOMENTS[kind](*arguments)
    if kind == "timedelta":
        return timedelta(*arguments, **{key: _value(value) for key, value in keywords.items()})
    if kind == "Timestamp":
        return datetime.fromisoformat(*arguments)
    if kind in _MAPPINGS and arguments:
        return dict(*arguments)
    if arguments:
        return arguments[-1] if len(arguments) == 1 or kind == "defaultdict" else tuple(arguments)
    return distinct_keys((key, _value(value)) for key, value in keywords.items())
