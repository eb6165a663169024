"""Downloads a source. An address can hold a password or a token, so only its host and path are ever shown."""

import time
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

import httpx

from boundary_gate.model.errors import SettingError, SourceError
from boundary_gate.model.limits import Limits, check_limit

_MOST_REDIRECTS = 10
_SUFFIXES = {
    "application/pdf": ".pdf",
    "application/json": ".json",
    "application/x-ndjson": ".jsonl",
    "application/xhtml+xml": ".html",
    "text/csv": ".csv",
    "text/tab-separated-values": ".tsv",
    "text/markdown": ".md",
}
"""Servers call nearly anything text/html or text/plain, so the suffix in the address outranks those."""


class Download(NamedTuple):
    name: str
    data: bytes
    suffix: str
    encoding: str | None


def fetch(url: str, *, headers: Mapping[str, str] | None, timeout: float, limits: Limits) -> Download:
    """Get `url`, following redirects. `timeout` bounds each wait, and the download as a whole."""
    if isinstance(timeout, bool) or not isinstance(timeout, int | float) or not 0 < timeout < float("inf"):
        raise SettingError(f"timeout must be a number of seconds above 0, not {timeout!r}.")
    address = _parse(url)
    name = _public_name(address)
    try:
        private = httpx.Headers(headers)
    except (TypeError, ValueError, AttributeError):
        raise SettingError("headers must map names to values, all of them ASCII strings.") from None
    # httpx's errors are not chained, as their messages and tracebacks can quote the whole address or a header.
    try:
        with httpx.Client(timeout=timeout) as client:
            return _follow(client, address, private, time.monotonic() + timeout, name, limits)
    except httpx.TimeoutException:
        raise SourceError(f"{name} did not arrive within {timeout:g} seconds. Raise it with timeout=...") from None
    except httpx.ConnectError as error:
        raise SourceError(f"{name} cannot be reached: {error}.") from None
    except httpx.LocalProtocolError:
        raise SettingError("headers has a name or value that HTTP does not allow.") from None
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise SourceError(f"{name} sent a reply that is broken or cut short ({type(error).__name__}).") from None


def _parse(url: str) -> httpx.URL:
    try:
        address = httpx.URL(str(url))
        is_web = address.scheme in ("http", "https") and address.host and (address.port or 0) < 2**16
    except (httpx.InvalidURL, UnicodeError):
        is_web = False
    if not is_web:
        raise SourceError("A source's URL must be a whole address that starts with http:// or https://.")
    return address


def _public_name(address: httpx.URL) -> str:
    path = address.raw_path.partition(b"?")[0].partition(b";")[0]
    return f"{address.scheme}://{address.netloc.decode()}{path.decode()}"


def _follow(
    client: httpx.Client, first: httpx.URL, private: httpx.Headers, deadline: float, name: str, limits: Limits
) -> Download:
    address = first
    for _ in range(_MOST_REDIRECTS + 1):
        with client.stream("GET", address, headers=private if _same_site(first, address) else None) as response:
            if response.next_request is None:
                return _receive(response, deadline, name, limits)
            address = response.next_request.url
        if address.scheme not in ("http", "https"):
            raise SourceError(f"{name} redirects to an address that is not http or https.")
        _check_time(deadline)
    raise SourceError(f"{name} redirects more than {_MOST_REDIRECTS} times.")


def _same_site(first: httpx.URL, address: httpx.URL) -> bool:
    """Any of the user's headers may be a key, and httpx itself withholds only Authorization from other hosts."""
    return address.netloc == first.netloc and address.scheme in (first.scheme, "https")


def _receive(response: httpx.Response, deadline: float, name: str, limits: Limits) -> Download:
    if not response.is_success:
        status = f"{response.status_code} {httpx.codes.get_reason_phrase(response.status_code)}".strip()
        raise SourceError(f"{name} cannot be downloaded: the server answered {status}.")
    if (length := response.headers.get("content-length", "")).isdecimal():
        check_limit(limits, "max_bytes", int(length), name)
    data = bytearray()
    for chunk in response.iter_bytes():
        data += chunk
        check_limit(limits, "max_bytes", len(data), name)
        _check_time(deadline)
    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    suffix = _SUFFIXES.get(media_type) or PurePosixPath(response.url.path).suffix
    return Download(name, bytes(data), suffix or ".html" * (media_type == "text/html"), response.charset_encoding)


def _check_time(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise httpx.ReadTimeout("deadline")
