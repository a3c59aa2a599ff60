"""Turns a provider's errors into a ModelError whose message a user can act on."""

import html
import re
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import responses
from typing import Any
from urllib.parse import urlsplit

import httpx2
from django.utils.http import parse_http_date_safe
from django.utils.translation import gettext as _

from agent.addresses import LOCAL_SERVERS, PROVIDERS, base_of
from agent.catalog import Model
from agent.errors import ContextTooLong, ModelError, ModelTimeout, RateLimited, ToolsRefused, Unavailable
from agent.network import CONNECTION_ERRORS, proxy_for
from agent.reply import well_formed
from agent.wire import ProviderError

TOO_LONG = re.compile(
    r"context[ _-]?(length|size|window|limit)|(prompt|input|message)s? (is |are )?too (long|large)|too many tokens"
    r"|maximum number of tokens|token limit|(input|prompt) length|reduce the length|maximum model length"
    r"|max_model_len|exceeds max length|prompt ?超长",
    re.I,
)
# The request alone exceeds the tokens allowed per minute, so waiting would not help.
NEVER_FITS = re.compile("request too large", re.I)
NO_TOOLS = re.compile(
    r"(does not|doesn't) support (tool|function)|support tool use|enable-auto-tool-choice|tools param requires"
    r"|(tool|function) call(s|ing)?`? (is |are )?not (supported|enabled)",
    re.I,
)
# Gemini calls every limit an exceeded quota. Only the quota's name tells a daily limit from one per minute.
QUOTA_EXHAUSTED = re.compile(
    r"insufficient[_ ](quota|balance|credits)|credit balance is too low|arrearage|余额不足"
    r"|PerDayPer|-per-day|limit: 0\b",
    re.I,
)
# Qwen reports its limit on tokens per minute with the error code for an empty account.
TEMPORARY_QUOTA = re.compile("#token-limit|allocated quota exceeded", re.I)

# A 404 that says no more than this is about the address. LM Studio sends its wording under the status 200.
NO_SUCH_PATH = re.compile(
    r"^\W*(file |resource )?not found\W*$|method not allowed|invalid url|unknown request url", re.I
)
UNEXPECTED_PATH = re.compile("unexpected endpoint", re.I)


def provider_message(error: ProviderError, model: Model) -> str:
    body: Any = error.body
    body = body[0] if isinstance(body, list) and body else body
    body = body.get("error", body) if isinstance(body, dict) else body
    if isinstance(body, dict):
        # OpenRouter's own message says only that the provider behind it failed.
        passed_on = body["metadata"].get("raw") if isinstance(body.get("metadata"), dict) else None
        body = passed_on or body.get("message") or body.get("detail") or body
    if isinstance(body, str) and body.startswith("<"):
        # A web server or a proxy has sent its error page, of which only the title is worth showing.
        title = re.search("<title>([^<]*)<", body, re.I)
        body = title and html.unescape(title[1])
    said = str(body or responses.get(error.status) or _("no reason given"))
    said = said.replace(model.api_key, "…") if len(model.api_key) > 3 else said
    return well_formed(" ".join(said.split())[:400])


def retry_after_of(error: ProviderError) -> float | None:
    asked = error.retry_after
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", asked):
        return float(asked)
    if moment := parse_http_date_safe(asked):
        return max(moment - time.time(), 0)
    delay = re.search(r"retryDelay\W+([0-9]{1,9}(\.[0-9]+)?)s", str(error.body))
    return float(delay[1]) if delay else None


class NoApiThere(ModelError):
    pass


def no_api_there(model: Model) -> NoApiThere:
    parts = urlsplit(base_of(model.base_url))
    address = f"{parts.scheme}://{model.host}{parts.path}"
    preset = next((url for url in (PROVIDERS | LOCAL_SERVERS).values() if urlsplit(url).netloc == model.host), None)
    likely = preset or (address if re.search(r"/v\d", parts.path) else f"{address}/v1")
    if likely != address:
        message = _("There is no model API at %(address)s. Try %(likely)s as the base URL.")
    else:
        message = _("There is no model API at %(address)s. Check the base URL: its port may belong to another program.")
    return NoApiThere(message % {"address": address, "likely": likely})


def is_about_the_address(error: ProviderError, said: str, model: Model) -> bool:
    """An API explains what it lacks, such as the model. A web server only says that it has no such page."""
    is_suspect = isinstance(error.body, str) or not urlsplit(base_of(model.base_url)).path
    is_unexplained = NO_SUCH_PATH.search(said) or (is_suspect and not re.search(r"(?i)model\b", said))
    return bool((error.status in {404, 405} and is_unexplained) or UNEXPECTED_PATH.search(said))


def refusal(error: ProviderError, model: Model) -> ModelError:
    status, said, wait = error.status, provider_message(error, model), retry_after_of(error)
    facts = {"status": status, "said": said}
    if status == 401:
        return ModelError(_("The model's server refused the API key (%(status)d): %(said)s") % facts)
    if status == 402 or (QUOTA_EXHAUSTED.search(str(error.body)) and not TEMPORARY_QUOTA.search(said)):
        return ModelError(
            _("The account's credit or quota with the provider is used up (%(status)d): %(said)s") % facts
        )
    if status == 403:
        return ModelError(_("The provider does not allow this request, model or region (%(status)d): %(said)s") % facts)
    if NO_TOOLS.search(said):
        return ToolsRefused(_("The model cannot call tools: %(said)s") % facts)
    if is_about_the_address(error, said, model):
        return no_api_there(model)
    if error.code == "tool_use_failed":
        return Unavailable(_("The model wrote a tool call that its provider refused: %(said)s") % facts)
    if error.code == "invalid_prompt" or re.search("_policy|content_filter", error.code):
        return ModelError(_("The provider refused the content of the request: %(said)s") % facts)
    if status == 413 or (NEVER_FITS if status == 429 else TOO_LONG).search(f"{error.code} {said}"):
        return ContextTooLong(_("The conversation is too long for the model: %(said)s") % facts)
    if status == 429:
        return RateLimited(_("The provider's rate limit was reached (%(status)d): %(said)s") % facts, wait)
    if status == 408 or status >= 500:
        message = _("The model's server is busy or failing (%(status)d): %(said)s") % facts
        return RateLimited(message, wait) if wait else Unavailable(message)
    return ModelError(_("The model's server refused the request (%(status)d): %(said)s") % facts)


def unreachable(error: BaseException, model: Model) -> ModelError:
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLCertVerificationError):
        cause = cause.__cause__ or cause.__context__
    if isinstance(cause, ssl.SSLCertVerificationError):
        message = _(
            "The certificate of %(host)s is not trusted: %(reason)s. If your own authority issued it, add that to the "
            "system's trust store, or name its file in SSL_CERT_FILE."
        )
        return ModelError(message % {"host": model.host, "reason": str(getattr(cause, "verify_message", cause))})
    if proxy_for(model.base_url):
        message = _("The model at %(host)s could not be reached through the proxy in the server's environment.")
    else:
        message = _("The model at %(host)s could not be reached, or the connection was cut.")
    return Unavailable(message % {"host": model.host})


@contextmanager
def as_model_errors(model: Model) -> Iterator[None]:
    try:
        yield
    except httpx2.TimeoutException as error:
        raise ModelTimeout(_("The model at %(host)s took too long to answer.") % {"host": model.host}) from error
    except CONNECTION_ERRORS as error:
        raise unreachable(error, model) from error
    except ProviderError as error:
        # The cause is dropped because its text may repeat the API key, which a traceback would log.
        raise refusal(error, model) from None
    except (ValueError, TypeError, AttributeError, LookupError, httpx2.InvalidURL) as error:
        message = _("%(host)s did not answer like a model's server. Check the base URL and the key.")
        raise ModelError(message % {"host": model.host}) from error
