"""A chat model behind any OpenAI-compatible endpoint."""

import json
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from ssl import SSLContext
from typing import Any

import httpx
import stamina

from boundary_gate import GateError, SettingError
from boundary_gate.experiments.replies import Fault, fault_in, reply_in

_LONGEST_BACK_OFF = 60.0
_LONGEST_RETRY_AFTER = 600.0
_QUOTED = 300


class ModelError(GateError):
    """A model gave no answer. The message names the model and the cause, and never holds the key."""


class RefusedError(ModelError):
    """The endpoint works, but gave no answer to this one prompt."""


class _Transient(Exception):
    """A fault that may pass, and the seconds that the server asks us to wait."""

    def __init__(self, cause: str, wait: float | None = None) -> None:
        super().__init__(cause)
        self.wait = wait


@dataclass(frozen=True)
class Model:
    """A chat model. Call it with a system prompt and a user's message.

    Args:
        name: The model's name at the endpoint.
        base_url: The address before `/chat/completions`, such as "http://127.0.0.1:8080/v1".
        api_key: Sent as a bearer token, and never shown or stored.
        temperature: `None` leaves it to the endpoint, as some models demand.
        max_tokens: The longest reply. `None` leaves it to the endpoint.
        max_completion_tokens: The same, under the name that newer OpenAI models demand.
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
    max_completion_tokens: int | None = None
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
        limits = [limit for limit in (self.max_tokens, self.max_completion_tokens) if limit is not None]
        if len(limits) > 1 or not all(isinstance(limit, int) and limit > 0 for limit in limits):
            raise SettingError("Give at most one of max_tokens and max_completion_tokens, as a whole number above 0.")
        try:
            json.dumps(self.settings, allow_nan=False)
        except (TypeError, ValueError) as error:
            raise SettingError(f"The settings of {self.name!r} cannot be sent as JSON: {error}.") from None

    @property
    def settings(self) -> dict[str, Any]:
        """All that shapes a reply, but for the prompt. The address is left out, so that a server may move."""
        limits = {"max_tokens": self.max_tokens, "max_completion_tokens": self.max_completion_tokens}
        chosen = {"model": self.name, "temperature": self.temperature, **limits, **self.options}
        return {key: value for key, value in chosen.items() if value is not None}

    def __call__(self, system: str, user: str) -> str:
        """The model's reply. Raises `ModelError` if there is none."""
        messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
        body = json.dumps({**self.settings, "messages": messages})
        attempts = stamina.retry_context(
            on=_wait_after, attempts=self.retries + 1, timeout=None, wait_initial=1.0, wait_max=_LONGEST_BACK_OFF
        )
        try:
            for attempt in attempts:
                with attempt:
                    response = self._post(body)
        except _Transient as error:
            raise ModelError(
                f"The model {self.name!r} at {self._url} failed, after {self.retries} retries: {error}"
            ) from None
        return self._hide_key(self._text(response)).encode(errors="replace").decode()

    @property
    def _url(self) -> str:
        return f"{self.base_url.rstrip('/')}/chat/completions"

    def _post(self, body: str) -> httpx.Response:
        """One attempt, and its response if that reports no fault."""
        headers = {"Content-Type": "application/json"}
        if self.api_key:
            headers["Authorization"] = f"Bearer {self.api_key}"
        try:
            response = httpx.post(
                self._url, content=body, headers=headers, timeout=self.timeout, verify=_certificates()
            )
        except httpx.TimeoutException:
            raise _Transient(f"no reply within {self.timeout:g} seconds") from None
        except httpx.HTTPError as error:
            raise _Transient(self._hide_key(str(error)) or type(error).__name__) from None
        if (fault := fault_in(response)) is None:
            return response
        cause = self._describe(response)
        if fault is Fault.TRANSIENT:
            if (asked := _retry_after(response)) is not None and asked > _LONGEST_RETRY_AFTER:
                raise ModelError(f"The model {self.name!r} asks for a wait of {asked:,.0f} seconds: {cause}")
            raise _Transient(cause, asked)
        if fault is Fault.SETTING:
            raise ModelError(
                f"The model {self.name!r} does not take one of its settings: {cause}. Newer models may need no "
                "temperature, and max_completion_tokens in place of max_tokens"
            )
        if fault is Fault.QUOTA:
            raise ModelError(f"The quota for the model {self.name!r} is spent: {cause}")
        kind = RefusedError if fault is Fault.PROMPT else ModelError
        raise kind(f"The model {self.name!r} refused the request: {cause}")

    def _text(self, response: httpx.Response) -> str:
        if (reply := reply_in(response)) is None:
            raise ModelError(f"The model {self.name!r} sent no chat completion: {self._describe(response)}")
        if reply.refusal:
            raise RefusedError(
                f"The model {self.name!r} declined to answer: {self._hide_key(reply.refusal)[:_QUOTED]!r}"
            )
        # A figure that is cut short would count as an error.
        if reply.finish_reason == "length":
            raise RefusedError(
                f"The reply of the model {self.name!r} was cut off at its token limit. "
                "It may need more max_tokens or max_completion_tokens."
            )
        if reply.finish_reason == "content_filter":
            raise RefusedError(f"The reply of the model {self.name!r} was stopped by a content filter.")
        if not reply.text.strip():
            raise RefusedError(f"The model {self.name!r} sent an empty reply.")
        return reply.text

    def _describe(self, response: httpx.Response) -> str:
        return f"HTTP {response.status_code} {self._hide_key(response.text)[:_QUOTED]!r}"

    def _hide_key(self, text: str) -> str:
        """Servers quote the key in their errors. A short one, such as "none", is a placeholder and an ordinary word."""
        if not self.api_key or len(self.api_key) < 8:
            return text
        return text.replace(self.api_key, "[key]").replace(self.api_key.replace("/", "\\/"), "[key]")


def _wait_after(error: BaseException) -> bool | float:
    """Whether to try again, or how long to wait first."""
    if not isinstance(error, _Transient):
        return False
    return True if error.wait is None else error.wait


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
