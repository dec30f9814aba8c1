"""A model call's tokens, and its cost by genai-prices' own list. Unknown is None, never zero."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

from agentlog.analysis.exchanges import is_embedding
from agentlog.journal.recording import Step
from agentlog.journal.records import Answer, Usage

if TYPE_CHECKING:
    from agentlog.wire.api import Charge
    from agentlog.wire.conversation import Tokens

# Terms that only ever raise a price, so that the usual one is a lower bound.
_DEARER = ("priority", "fast", "optimized")


class Cost(NamedTuple):
    usd: float | None = None
    """Of the usage that has a price. None if none has."""
    unpriced: str | None = None
    """What else was used, if the cost is partial."""


def tokens_in(step: Step) -> int | None:
    return step.answer.usage.input if step.answer and step.answer.usage else None


def tokens_out(step: Step) -> int | None:
    return step.answer.usage.output if step.answer and step.answer.usage else None


def tokens(step: Step) -> int | None:
    given, made = tokens_in(step), tokens_out(step)
    # Embeddings have no output to count.
    return None if given is None or (made is None and not is_embedding(step)) else given + (made or 0)


def was_refused(step: Step) -> bool:
    """Such a call used no tokens. A stream that broke off did."""
    has_begun = step.answer is not None and step.answer.first_chunk_ms is not None
    return step.status == "error" and tokens_in(step) is None and not has_begun


def lacks_usage(step: Step) -> bool:
    """Whether a total that takes in this model call is too low. A stream's last counts come at its end."""
    is_cut_off = step.answer is not None and step.answer.streamed and not step.answer.finish
    return not was_refused(step) and (tokens(step) is None or is_cut_off)


def cost_usd(step: Step) -> float | None:
    """For a comparison, so None too if the cost is partial."""
    cost = cost_of(step)
    return None if cost.unpriced else cost.usd


def cost_of(step: Step) -> Cost:
    answer = step.answer
    if answer is None or answer.usage is None or answer.usage.input is None:
        return Cost()
    from agentlog.wire import formats, providers

    provider = providers.named(answer.provider)
    if provider.is_free:
        return Cost(0.0)
    charges = formats.read_charges(answer.format, answer.body)
    costs = [_cost_of(charge, step, answer, provider.price_list or answer.provider) for charge in charges]
    known = [cost.usd for cost in costs if cost.usd is not None]
    uncounted = "output_tokens" if tokens(step) is None else None
    unpriced = ", ".join(dict.fromkeys(filter(None, (*(cost.unpriced for cost in costs), uncounted))))
    if unpriced and not any(known):
        return Cost()
    return Cost(round(sum(known), 12), unpriced or None)


def _cost_of(charge: Charge, step: Step, answer: Answer, price_list: str | None) -> Cost:
    used: Tokens | Usage | None = charge.tokens or answer.usage
    assert used is not None
    counts = {
        "input_tokens": used.input,
        "output_tokens": used.output,
        "cache_read_tokens": used.cache_read,
        "cache_write_tokens": used.cache_write,
        **{unit: count for unit, count in charge.shares.items() if count},
    }
    fees = {unit: count for unit, count in charge.fees.items() if count}
    models = [charge.model] if charge.model else [*filter(None, (answer.model, step.name))]

    def price(units: dict[str, int | None], terms: Mapping[str, str]) -> float | None:
        return _price(units, models, price_list, step.started, terms)

    if (whole := price(counts | fees, charge.terms)) is None:
        return Cost(None, ", ".join(fees) if used.input is None and fees else next(iter(models), "tokens"))
    # The list ignores what it has no price for.
    unpriced = [unit for unit in fees if price(counts | fees | {unit: None}, charge.terms) == whole]
    for term, value in charge.terms.items():
        others = {name: each for name, each in charge.terms.items() if name != term}
        if whole and price(counts | fees, others) == whole:
            if value not in _DEARER:
                return Cost(None, f"{term}={value}")
            unpriced.append(f"{term}={value}")
    return Cost(whole, ", ".join(unpriced) or None)


def _price(
    units: dict[str, int | None], models: list[str], provider: str | None, at: int, terms: Mapping[str, str]
) -> float | None:
    import genai_prices  # It takes a second to load, so only views that show a cost pay for it.

    # A compatible server is reached through the openai SDK, so the model's own maker is tried too.
    for provider_id in dict.fromkeys((provider, None)):
        for model in dict.fromkeys(models):
            try:
                with warnings.catch_warnings(action="ignore"):
                    found = genai_prices.calc_price(
                        genai_prices.Usage(**units),
                        model,
                        provider_id=provider_id,
                        genai_request_timestamp=datetime.fromtimestamp(at / 1e9, UTC),
                        price_context=terms,
                    )
            except (LookupError, ValueError):
                continue
            return float(found.total_price)
    return None
