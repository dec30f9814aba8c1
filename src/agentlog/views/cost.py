"""A model call's tokens, and its cost by genai-prices' own list. Unknown is None, never zero."""

from __future__ import annotations

import warnings
from datetime import UTC, datetime

from agentlog.journal.recording import Step

# Where the conventions' provider names differ from the price list's.
_PRICE_LISTS = {"azure.ai.openai": "azure", "aws.bedrock": "aws", "gcp.vertex_ai": "google"}


def tokens_in(step: Step) -> int | None:
    return step.answer.usage.input if step.answer and step.answer.usage else None


def tokens_out(step: Step) -> int | None:
    return step.answer.usage.output if step.answer and step.answer.usage else None


def tokens(step: Step) -> int | None:
    given, made = tokens_in(step), tokens_out(step)
    # Embeddings have no output to count.
    return None if given is None or (made is None and not is_embedding(step)) else given + (made or 0)


def is_embedding(step: Step) -> bool:
    record = step.answer or step.request
    is_vectors = step.answer is not None and (step.answer.out or {}).get("t") == "embeddings"
    return is_vectors or (record is not None and "embedding" in record.format)


def was_refused(step: Step) -> bool:
    """Such a call used no tokens. A stream that broke off did."""
    has_begun = step.answer is not None and step.answer.first_chunk_ms is not None
    return step.status == "error" and tokens_in(step) is None and not has_begun


def lacks_usage(step: Step) -> bool:
    """Whether a total that takes in this model call is too low. A stream's last counts come at its end."""
    is_cut_off = step.answer is not None and step.answer.streamed and not step.answer.finish
    return not was_refused(step) and (tokens(step) is None or is_cut_off)


def cost_usd(step: Step) -> float | None:
    answer = step.answer
    if answer is None or answer.usage is None or answer.usage.input is None:
        return None
    import genai_prices  # It takes a second to load, so only views that show a cost pay for it.

    counts = {
        "input_tokens": answer.usage.input,
        "output_tokens": answer.usage.output,
        "cache_read_tokens": answer.usage.cache_read,
        "cache_write_tokens": answer.usage.cache_write,
    }
    when = datetime.fromtimestamp(step.started / 1e9, UTC)
    provider = _PRICE_LISTS.get(answer.provider or "", answer.provider)
    # A compatible server is reached through the openai SDK, so the model's own maker is tried too.
    for provider_id in dict.fromkeys((provider, None)):
        for model in dict.fromkeys(filter(None, (answer.model, step.name))):
            try:
                with warnings.catch_warnings(action="ignore"):
                    price = genai_prices.calc_price(
                        genai_prices.Usage(**counts),
                        model,
                        provider_id=provider_id,
                        genai_request_timestamp=when,
                    )
            except (LookupError, ValueError):
                continue
            return float(price.total_price)
    return None
