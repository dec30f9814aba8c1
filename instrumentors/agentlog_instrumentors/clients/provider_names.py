"""Who serves a client's calls, as the gen_ai conventions name providers."""

from __future__ import annotations

import functools
from typing import Any
from urllib.parse import urlsplit

from agentlog.wire.routes import Found

# By a word in the name of the client's class, or of the provider that it was given.
BY_CLIENT = {
    "azure": "azure.ai.openai",
    "foundry": "azure.ai.inference",
    "bedrock": "aws.bedrock",
    "vertex": "gcp.vertex_ai",
}
BY_DOMAIN = {
    "openai.azure.com": "azure.ai.openai",
    "api.anthropic.com": "anthropic",
    "api.cohere.ai": "cohere",
    "api.cohere.com": "cohere",
    "api.deepseek.com": "deepseek",
    "api.groq.com": "groq",
    "api.mistral.ai": "mistral_ai",
    "api.perplexity.ai": "perplexity",
    "api.x.ai": "x_ai",
    "generativelanguage.googleapis.com": "gcp.gemini",
    "openrouter.ai": "openrouter",
}
# By the start of the user agent, for libraries that send another provider's format.
BY_AGENT = {"groq/": "groq", "asyncgroq/": "groq", "mistral": "mistral_ai"}


def provider_of_request(found: Found, url: str, agent: str, named: str | None) -> str:
    """`named` is what the library above the HTTP client calls it."""
    by_agent = (name for start, name in BY_AGENT.items() if agent.startswith(start))
    # Many providers speak these two's formats.
    is_shared = found.form.provider in ("openai", "anthropic")
    by_library = (named or next(by_agent, None)) if is_shared else None
    return (
        found.route.provider or _by_domain(urlsplit(url).hostname or "") or by_library or found.form.provider
    )


def provider_of_sdk(client: Any) -> str:
    given = getattr(getattr(client, "_provider_runtime", None), "name", "")
    return _provider(client.__class__, given, client.base_url.host)


@functools.lru_cache(64)
def _provider(client: type, given: str, host: str) -> str:
    sdk = next(each for each in client.__mro__ if each.__name__ == "BaseClient").__module__.partition(".")[0]
    of_sdk = [each.__name__ for each in client.__mro__ if each.__module__.partition(".")[0] == sdk]
    described = " ".join((given, *of_sdk)).lower()
    by_client = (name for word, name in BY_CLIENT.items() if word in described)
    return next(by_client, None) or _by_domain(host) or sdk


def _by_domain(host: str) -> str | None:
    return next((name for domain, name in BY_DOMAIN.items() if f".{host}".endswith(f".{domain}")), None)
