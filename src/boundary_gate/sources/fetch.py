"""Downloads a source. An address can hold a password or a token, so only its host and path are ever shown."""

import re
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing
from email.utils import mktime_tz, parsedate_tz
from pathlib import PurePosixPath
from typing import NamedTuple

import httpx

from boundary_gate.model.errors import SettingError, SourceError
from boundary_gate.model.limits import Limits, check_limit
from boundary_gate.sources.readers.formats import SUFFIXES, Format

_MOST_REDIRECTS = 10
_MOST_TRIES = 3
_PUBLIC_HEADERS = ("user-agent", "accept", "accept-language")
_GZIP = zlib.MAX_WBITS | 16
_CHUNK = 1 << 20
_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*+<(?:!doctype html|html|head|body|form)", re.I)
_PASSWORD = re.compile(rb"""<input[^<>]{0,300}?type=["']?password""", re.I)
_LONGEST_LOGIN = 100_000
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
        with httpx.Client(timeout=timeout, headers={"Accept-Encoding": "gzip"}) as client:
            return _follow(client, address, private, time.monotonic() + timeout, name, limits)
    except httpx.TimeoutException:
        raise SourceError(f"{name} did not arrive within {timeout:g} seconds. Raise it with timeout=...") from None
    except httpx.ConnectError as error:
        raise SourceError(f"{name} cannot be reached: {error}.") from None
    except httpx.LocalProtocolError:
        raise SettingError("headers has a name or value that HTTP does not allow.") from None
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError, zlib.error) as error:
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
    public = {key: value for key, value in private.items() if key in _PUBLIC_HEADERS}
    for _ in range(_MOST_REDIRECTS + 1):
        is_own = _same_site(first, address)
        if is_own and not address.userinfo:
            address = address.copy_with(userinfo=first.userinfo)
        with closing(_get(client, address, private if is_own else public, deadline)) as response:
            if response.next_request is None:
                return _receive(response, first, deadline, name, limits)
            address = response.next_request.url
        if address.scheme not in ("http", "https"):
            raise SourceError(f"{name} redirects to an address that is not http or https.")
        _check_time(deadline)
    raise SourceError(f"{name} redirects more than {_MOST_REDIRECTS} times.")


def _get(client: httpx.Client, address: httpx.URL, headers: Mapping[str, str], deadline: float) -> httpx.Response:
    """Ask again when a busy server says how long to wait, if there is that much time left."""
    for tries_left in reversed(range(_MOST_TRIES)):
        response = client.send(client.build_request("GET", address, headers=headers), stream=True)
        wait = _retry_after(response)
        if not tries_left or wait is None or time.monotonic() + wait >= deadline:
            break
        response.close()
        time.sleep(wait)
    return response


def _retry_after(response: httpx.Response) -> float | None:
    stated = response.headers.get("retry-after", "") if response.status_code in (429, 503) else ""
    if stated.isdecimal():
        return float(stated)
    moment = parsedate_tz(stated)
    return max(mktime_tz(moment) - time.time(), 0) if moment else None


def _same_site(first: httpx.URL, address: httpx.URL) -> bool:
    """Any of the user's headers may be a key, and httpx itself withholds only Authorization from other hosts."""
    return address.netloc == first.netloc and address.scheme in (first.scheme, "https")


def _receive(response: httpx.Response, first: httpx.URL, deadline: float, name: str, limits: Limits) -> Download:
    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    _check_reply(response, media_type, name)
    if (length := response.headers.get("content-length", "")).isdecimal():
        check_limit(limits, "max_bytes", int(length), name)
    data = bytearray()
    for chunk in _body(response):
        data += chunk
        check_limit(limits, "max_bytes", len(data), name)
        _check_time(deadline)
    if response.url.path != first.path and _is_page_in_its_place(data, first):
        raise SourceError(f"{name} redirects to a web page, which may ask you to log in. Pass a key with headers=...")
    suffix = _SUFFIXES.get(media_type) or PurePosixPath(response.url.path).suffix
    # What is labelled Latin-1 is written by Windows, and browsers read it so.
    encoding = None if response.charset_encoding in ("iso-8859-1", "latin1") else response.charset_encoding
    return Download(name, bytes(data), suffix or ".html" * (media_type == "text/html"), encoding)


def _check_reply(response: httpx.Response, media_type: str, name: str) -> None:
    """Refuse what is not the whole of the thing asked for: an error, a promise of it (202), or a part (206)."""
    if response.status_code not in (200, 203):
        status = f"{response.status_code} {httpx.codes.get_reason_phrase(response.status_code)}".strip()
        raise SourceError(f"{name} cannot be downloaded: the server answered {status}.")
    # An article's link to the next one takes nothing from it.
    if media_type != "text/html" and any("next" in link.get("rel", "").split() for link in response.links.values()):
        raise SourceError(f"{name} is one page of several. Collect them all, and pass the rows to Source.from_data.")


def _body(response: httpx.Response) -> Iterator[bytes]:
    """httpx inflates each chunk whole, however large it grows, and does not notice gzip that is cut short."""
    if response.headers.get("content-encoding", "").lower() not in ("gzip", "x-gzip"):
        yield from response.iter_bytes()
        return
    inflater = zlib.decompressobj(_GZIP)
    for packed in response.iter_raw():
        while packed:
            if inflater.eof:  # A gzip stream may have several members.
                inflater = zlib.decompressobj(_GZIP)
            yield inflater.decompress(packed, _CHUNK)
            packed = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
    if not inflater.eof:
        raise httpx.DecodingError("cut short")


def _is_page_in_its_place(data: bytearray, asked: httpx.URL) -> bool:
    """Whether a redirect ended on a web page where a file was asked for, or on one that wants a password."""
    if not _PAGE.match(data):
        return False
    wanted = SUFFIXES.get(PurePosixPath(asked.path).suffix.lower(), Format.HTML)
    return wanted is not Format.HTML or (len(data) < _LONGEST_LOGIN and _PASSWORD.search(data) is not None)


def _check_time(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise httpx.ReadTimeout("deadline")
