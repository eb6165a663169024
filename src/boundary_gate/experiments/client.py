"""A chat model behind any OpenAI-compatible endpoint."""

import json
import random
import time
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from ssl import SSLContext
from typing import Any

import httpx

from boundary_gate import GateError, SettingError

_TRY_AGAIN = frozenset({408, 409, 425, 429})
# These fault one request, such as a prompt that is too long. Any other refusal would meet every request.
_BAD_REQUEST = frozenset({400, 413, 422})
_LONGEST_BACK_OFF = 60.0
_LONGEST_RETRY_AFTER = 600.0
_QUOTED = 300


class ModelError(GateError):
    """A model gave no answer. The message names the model and the cause, and never holds the key."""


class RefusedError(ModelError):
    """The endpoint works, but gave no answer to this one prompt."""


@dataclass(frozen=True)
class Model:
    """A chat model. Call it with a system prompt and a user's message.

    Args:
        name: The model's name at the endpoint.
        base_url: The address before `/chat/completions`, such as "http://127.0.0.1:8080/v1".
        api_key: Sent as a bearer token, and never shown or stored.
        temperature: `None` leaves it to the endpoint, as some models demand.
        max_tokens: The longest reply. `None` leaves it to the endpoint.
        timeout: The seconds to wait for the endpoint at each step of a request.
        retries: How often to try again after a timeout, a lost connection, a rate limit or a server error.
        options: Further fields for the request's body.
    """

    name: str
    _: KW_ONLY
    base_url: str
    api_key: str | None = field(default=None, repr=False)
    temperature: float | None = 0.3
    max_tokens: int | None = None
    timeout: float = 120.0
    retries: int = 5
    options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise SettingError("A model needs a name.")
        # Neither value is quoted: either may hold a secret.
        if not _is_plain_url(self.base_url):
            raise SettingError(
                f"The base_url of {self.name!r} must be an http or https address with no password or query, "
                "as in http://127.0.0.1:8080/v1."
            )
        key = self.api_key
        if key is not None and not (isinstance(key, str) and all("!" <= char <= "~" for char in key)):
            raise SettingError(f"The key for {self.name!r} must be ASCII text with no space or line break.")
        if not isinstance(self.timeout, int | float) or not self.timeout > 0:
            raise SettingError(f"timeout must be a number of seconds above 0, not {self.timeout!r}.")
        if not isinstance(self.retries, int) or self.retries < 0:
            raise SettingError(f"retries must be a whole number, 0 or more, not {self.retries!r}.")
        try:
            json.dumps(self.settings, allow_nan=False)
        except (TypeError, ValueError) as error:
            raise SettingError(f"The settings of {self.name!r} cannot be sent as JSON: {error}.") from None

    @property
    def settings(self) -> dict[str, Any]:
        """All that shapes a reply, but for the prompt. The address is left out, so that a server may move."""
        chosen = {"model": self.name, "temperature": self.temperature, "max_tokens": self.max_tokens, **self.options}
        return {key: value for key, value in chosen.items() if value is not None}

    def __call__(self, system: str, user: str) -> str:
        """The model's reply. Raises `ModelError` if there is none."""
        messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
        response = self._post(json.dumps({**self.settings, "messages": messages}))
        if not response.is_success:
            kind = RefusedError if response.status_code in _BAD_REQUEST else ModelError
            raise kind(f"The model {self.name!r} refused the request: {self._describe(response)}")
        try:
            reply = response.json()["choices"][0]["message"].get("content")
        except (ValueError, LookupError, TypeError, AttributeError):
            raise ModelError(f"The model {self.name!r} sent no chat completion: {self._describe(response)}") from None
        if not isinstance(reply, str) or not reply.strip():
            raise RefusedError(f"The model {self.name!r} sent an empty reply. It may need more max_tokens.")
        return self._hide_key(reply).encode(errors="replace").decode()

    def _post(self, body: str) -> httpx.Response:
        url = f"{self.base_url.rstrip('/')}/chat/completions"
        headers = {"Content-Type": "application/json"}
        if self.api_key:
            headers["Authorization"] = f"Bearer {self.api_key}"
        for attempt in range(self.retries + 1):
            asked = None
            try:
                response = httpx.post(url, content=body, headers=headers, timeout=self.timeout, verify=_certificates())
            except httpx.TimeoutException:
                cause = f"no reply within {self.timeout:g} seconds"
            except httpx.HTTPError as error:
                cause = self._hide_key(str(error)) or type(error).__name__
            else:
                if response.status_code not in _TRY_AGAIN and not response.is_server_error:
                    return response
                cause, asked = self._describe(response), _retry_after(response)
            if asked is not None and asked > _LONGEST_RETRY_AFTER:
                raise ModelError(f"The model {self.name!r} asks for a wait of {asked:,.0f} seconds: {cause}")
            if attempt < self.retries:
                time.sleep(min(2**attempt, _LONGEST_BACK_OFF) * random.uniform(0.5, 1) if asked is None else asked)
        raise ModelError(f"The model {self.name!r} at {url} failed, after {self.retries} retries: {cause}")

    def _describe(self, response: httpx.Response) -> str:
        return f"HTTP {response.status_code} {self._hide_key(response.text)[:_QUOTED]!r}"

    def _hide_key(self, text: str) -> str:
        """Servers quote the key in their errors. A short one, such as "none", is a placeholder and an ordinary word."""
        if not self.api_key or len(self.api_key) < 8:
            return text
        return text.replace(self.api_key, "[key]").replace(self.api_key.replace("/", "\\/"), "[key]")


@cache
def _certificates() -> SSLContext:
    """Loading them takes longer than a local model's reply."""
    return httpx.create_ssl_context()


def _is_plain_url(address: str) -> bool:
    """httpx logs each address that it calls, so one must have no place for a secret."""
    try:
        url = httpx.URL(address)
    except (httpx.InvalidURL, TypeError):
        return False
    return url.scheme in ("http", "https") and bool(url.host) and not (url.userinfo or url.query or url.fragment)


def _retry_after(response: httpx.Response) -> float | None:
    """The seconds that the server asks us to wait, which it gives as a number or as a date."""
    asked = response.headers.get("Retry-After", "")
    try:
        return max(0.0, float(asked))
    except ValueError:
        pass
    try:
        date = parsedate_to_datetime(asked)
    except ValueError:
        return None
    return max(0.0, (date.replace(tzinfo=date.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
