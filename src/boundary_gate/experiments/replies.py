"""Read a chat endpoint's response: its text, or the kind of fault that it reports."""

from enum import Enum, auto
from typing import Any, NamedTuple

import httpx

_TRY_AGAIN = frozenset({408, 409, 425, 429})
_BAD_REQUEST = frozenset({400, 413, 422})


class Fault(Enum):
    TRANSIENT = auto()
    PROMPT = auto()
    """Of this one request, such as a prompt that is too long. The kinds below would meet every request."""
    SETTING = auto()
    QUOTA = auto()
    OTHER = auto()


# An error's code or type says more than its status. The first that is named counts.
_NAMED = {
    "unsupported_parameter": Fault.SETTING,
    "unsupported_value": Fault.SETTING,
    "unknown_parameter": Fault.SETTING,
    "insufficient_quota": Fault.QUOTA,
    "invalid_api_key": Fault.OTHER,
    "model_not_found": Fault.OTHER,
    "context_length_exceeded": Fault.PROMPT,
}


class Reply(NamedTuple):
    text: str
    refusal: str
    finish_reason: object


def fault_in(response: httpx.Response) -> Fault | None:
    """What went wrong, if anything. A gateway that has already sent 200 reports its error in the body."""
    body, choice = _decoded(response)
    error = body.get("error") or choice.get("error")
    if response.is_success and not error and choice.get("finish_reason") != "error":
        return None
    details = error if isinstance(error, dict) else {}
    names = (details.get("code"), details.get("type"))
    if named := next((fault for name, fault in _NAMED.items() if name in names), None):
        return named
    status = response.status_code
    if response.is_success:
        code = str(details.get("code"))
        status = int(code) if len(code) == 3 and code.isdecimal() else 400 if "invalid_request_error" in names else 500
    if status in _TRY_AGAIN or status >= 500:
        return Fault.TRANSIENT
    return Fault.PROMPT if status in _BAD_REQUEST else Fault.OTHER


def reply_in(response: httpx.Response) -> Reply | None:
    """The first choice, if it is a chat completion. Content may be a list of parts, of which reasoning is no answer."""
    choice = _decoded(response)[1]
    if not isinstance(message := choice.get("message"), dict):
        return None
    content = message.get("content")
    parts = [
        part if isinstance(part, dict) else {"text": part}
        for part in (content if isinstance(content, list) else [content])
    ]
    texts = [part.get("text") for part in parts if part.get("type", "text") in ("text", "output_text")]
    refusals = [each.get("refusal") for each in (message, *parts)]
    return Reply(_joined(texts), _joined(refusals), choice.get("finish_reason"))


def _joined(parts: list[Any]) -> str:
    return "".join(part for part in parts if isinstance(part, str))


def _decoded(response: httpx.Response) -> tuple[dict[str, Any], dict[str, Any]]:
    """The body and its first choice; empty where there is none."""
    try:
        body = response.json()
    except (ValueError, RecursionError):
        return {}, {}
    if not isinstance(body, dict):
        return {}, {}
    match body.get("choices"):
        case [dict(choice), *_]:
            return body, choice
    return body, {}
