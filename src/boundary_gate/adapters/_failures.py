"""Tell a failure that a tool returns as an ordinary result. Its message often quotes the agent's own figures."""

import ast
import json
import re
from typing import Any

_OPENING = re.compile(r"\s*(?:(?:Error|ERROR|[A-Z]\w+(?:Error|Exception))(?::|\(['\"])|Traceback \(most recent call)")
# "Error: 0.03" is a measurement.
_MEASURED = re.compile(r"\s*Error:\s*[-+±]?\d*\.?\d+\s*(?:%|\w{1,3})?\s*(?:[.,;\n]|$)")
_LONGEST_LITERAL = 10_000


def is_failure(text: str) -> bool:
    """Whether a result is an error's message, or an object that reports an error and holds no data beside it."""
    if _OPENING.match(text):
        return not _MEASURED.match(text)
    data = _as_object(text)
    reasons = [data.pop(key, None) for key in ("error", "errors")]
    if data.get("isError") is True:
        return True
    # A count of errors, or a list of them with no message, is data.
    explained = any(reason is True or _has_message(reason) for reason in reasons)
    flagged = data.get("ok") is False or data.get("success") is False or data.get("status") == "error"
    if any(value for value in data.values() if isinstance(value, list | dict)):
        return False
    return explained or (flagged and "message" in data)


def _has_message(reason: Any) -> bool:
    first = reason[0] if isinstance(reason, list) and reason else reason
    return (
        "message" in first if isinstance(first, dict) else isinstance(first, str) and first.lower() not in ("", "none")
    )


def _as_object(text: str) -> dict[str, Any]:
    """A short result as JSON or as printed Python data. A longer one holds more than an error."""
    if text.lstrip().startswith("{") and len(text) <= _LONGEST_LITERAL:
        for read in (json.loads, ast.literal_eval):
            try:
                data = read(text.strip())
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
            return data if isinstance(data, dict) else {}
    return {}
