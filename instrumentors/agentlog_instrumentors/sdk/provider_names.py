"""Who serves a client's calls, as the gen_ai conventions name providers."""

from __future__ import annotations

import functools
from typing import Any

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
    "api.deepseek.com": "deepseek",
    "api.groq.com": "groq",
    "api.mistral.ai": "mistral_ai",
    "api.perplexity.ai": "perplexity",
    "api.x.ai": "x_ai",
    "generativelanguage.googleapis.com": "gcp.gemini",
    "openrouter.ai": "openrouter",
}


def provider_of(client: Any) -> str:
    given = getattr(getattr(client, "_provider_runtime", None), "name", "")
    return _provider(client.__class__, given, client.base_url.host)


@functools.lru_cache(64)
def _provider(client: type, given: str, host: str) -> str:
    sdk = next(each for each in client.__mro__ if each.__name__ == "BaseClient").__module__.partition(".")[0]
    of_sdk = [each.__name__ for each in client.__mro__ if each.__module__.partition(".")[0] == sdk]
    described = " ".join((given, *of_sdk)).lower()
    by_client = (name for word, name in BY_CLIENT.items() if word in described)
    by_domain = (name for domain, name in BY_DOMAIN.items() if f".{host}".endswith(f".{domain}"))
    return next(by_client, None) or next(by_domain, sdk)
