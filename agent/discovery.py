"""Asks a server which models it has, and how large their context is."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import httpx2
from django.utils.translation import gettext as _

from agent import network
from agent.catalog import Model
from agent.errors import ModelError
from agent.failures import NoApiThere, as_model_errors
from agent.wire import ProviderError, count_in

SECONDS = 10
# vLLM, OpenRouter, Anthropic, Mistral and Groq give the context size under these keys.
SIZE_KEYS = ("max_model_len", "context_length", "max_input_tokens", "max_context_length", "context_window")


async def get(model: Model, url: httpx2.URL, headers: dict[str, str] | None = None) -> Any:
    async with network.response_to(model, url, headers or network.credentials(model), SECONDS) as response:
        return await network.json_of(response)


async def listed_by_anthropic(model: Model, url: httpx2.URL) -> Any:
    return await get(model, url.copy_set_param("limit", 1000), network.anthropic_credentials(model))


async def listed_models(model: Model) -> list[dict[str, Any]]:
    url = network.address(model.base_url, "/models")
    try:
        listed = await (listed_by_anthropic(model, url) if model.speaks_messages else get(model, url))
    except ProviderError as refusal:
        if model.speaks_messages or refusal.status not in {400, 401}:
            raise
        # A proxy may lead to Anthropic, which accepts OpenAI's headers for chats but needs its own for this list.
        try:
            listed = await listed_by_anthropic(model, url)
        except ProviderError:
            raise refusal from None
    if isinstance(listed, dict) and listed.get("error"):
        raise ProviderError(listed)
    return list(listed if isinstance(listed, list) else listed["data"] or [])


async def model_names(model: Model) -> list[str]:
    try:
        with as_model_errors(model):
            return sorted(str(entry["id"]) for entry in await listed_models(model))
    except NoApiThere as error:
        advice = _("If the server only lacks a list, type the model's name and test it.")
        raise ModelError(f"{error} {advice}") from None


def in_list(entries: Any, name: str) -> int:
    return next(
        (size for each in entries if each["id"] == name for key in SIZE_KEYS if (size := count_in(each, key))), 0
    )


def in_ollama(running: Any, name: str) -> int:
    names = {name.lower(), f"{name.lower()}:latest"}
    return next((count_in(each, "context_length") for each in running["models"] if each["name"].lower() in names), 0)


def in_llama_cpp(properties: Any, name: str) -> int:
    return count_in(properties["default_generation_settings"], "n_ctx")


def in_lm_studio(listed: Any, name: str) -> int:
    loaded = [
        each for model in listed["models"] for each in model["loaded_instances"] if name in (each["id"], model["key"])
    ]
    return count_in(loaded[0]["config"], "context_length") if loaded else 0


def in_older_lm_studio(listed: Any, name: str) -> int:
    return next((count_in(each, "loaded_context_length") for each in listed["data"] if each["id"] == name), 0)


# A local server often loads a model with less than its full context, and reports that size only outside /v1.
LOCAL_SIZES: dict[str, Callable[[Any, str], int]] = {
    "/api/ps": in_ollama,
    "/props": in_llama_cpp,
    "/api/v1/models": in_lm_studio,
    "/api/v0/models": in_older_lm_studio,
}


async def context_size(model: Model) -> int | None:
    with suppress(ModelError), as_model_errors(model):
        if size := in_list(await listed_models(model), model.name):
            return size
    parts = urlsplit(model.base_url)
    root = parts._replace(path=parts.path.rstrip("/").removesuffix("/v1")).geturl()
    for path, size_in in LOCAL_SIZES.items():
        with suppress(ModelError), as_model_errors(model):
            url = network.address(root, path)
            # In router mode, llama.cpp has properties for each of its models.
            url = url.copy_set_param("model", model.name) if size_in is in_llama_cpp else url
            if size := size_in(await get(model, url), model.name):
                return size
    return None
