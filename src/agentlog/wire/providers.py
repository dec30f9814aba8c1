"""Who serves a call, as the gen_ai conventions name providers. Each format's module lists its own."""

from __future__ import annotations

import re

from agentlog.wire.api import Format, Provider
from agentlog.wire.formats import FORMATS
from agentlog.wire.routes import Found

PROVIDERS = {provider.name: provider for form in FORMATS.values() for provider in form.providers}

WRITABLE = {form.provider: form for form in reversed(FORMATS.values()) if form.write_request}
"""By provider: the formats that a request can be written in, for a call that was not seen on the wire."""


def named(name: str | None) -> Provider:
    return PROVIDERS.get(name or "") or Provider(name or "")


def of_request(found: Found, host: str, agent: str, said: str | None) -> str:
    """`agent` is the user agent in lower case, and `said` what the library above the HTTP client calls it."""
    by_agent = (each.name for each in PROVIDERS.values() if agent.startswith(each.agents))
    by_library = (said or next(by_agent, None)) if named(found.form.provider).is_imitated else None
    return found.route.provider or _at(host) or by_library or found.form.provider


def of_client(description: str, host: str) -> str | None:
    """`description` has the names of an SDK client's classes, in lower case."""
    by_word = (each.name for each in PROVIDERS.values() if each.word and each.word in description)
    return next(by_word, None) or _at(host)


def is_own(form: Format, provider: str | None, model: str) -> bool:
    """Whether a call is to the format's own provider. Frameworks add to a name, as in "openai-chat"."""
    if provider:
        return provider.lower().startswith(form.provider)
    models = named(form.provider).models
    return bool(models and re.match(models, model))


def written_for(provider: str | None, model: str) -> Format:
    """Its provider's own format, or else the one that most servers take."""
    forms = sorted(WRITABLE.values(), key=lambda form: (is_own(form, provider, model), form.is_common))
    return forms[-1]


def _at(host: str) -> str | None:
    return next(
        (
            each.name
            for each in PROVIDERS.values()
            if any(f".{host}".endswith(f".{domain}") for domain in each.domains)
        ),
        None,
    )
