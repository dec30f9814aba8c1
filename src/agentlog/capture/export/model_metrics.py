"""The GenAI conventions' metrics of model calls."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any, NamedTuple

from opentelemetry import metrics

from agentlog import attributes as names
from agentlog.journal.records import End, Usage
from agentlog.wire.formats import FORMATS

_DURATION_BOUNDS = [0.01 * 2**power for power in range(14)]
_TOKEN_BOUNDS = [4**power for power in range(14)]
_FROM_THE_SPAN = (names.SERVER_ADDRESS, names.SERVER_PORT, names.ERROR_TYPE)


class Measured(NamedTuple):
    attributes: dict[str, Any]
    seconds: float
    usage: Usage | None


def measured(end: End, of_span: Mapping[str, Any]) -> Measured:
    assert end.answer is not None
    form = FORMATS.get(end.answer.format)
    attributes = {
        names.OPERATION: form.operation if form else "chat",
        names.PROVIDER: end.answer.provider,
        names.REQUEST_MODEL: end.name,
        names.RESPONSE_MODEL: end.answer.model,
        **{key: of_span.get(key) for key in _FROM_THE_SPAN},
    }
    stated = {key: value for key, value in attributes.items() if value}
    return Measured(stated, max(0, end.ended - end.at) / 1e9, end.answer.usage)


def record(provider: metrics.MeterProvider, call: Measured) -> None:
    durations, tokens = _histograms(provider)
    durations.record(call.seconds, call.attributes)
    for kind in ("input", "output") if call.usage else ():
        if (count := getattr(call.usage, kind)) is not None and count >= 0:
            tokens.record(count, call.attributes | {names.TOKEN_TYPE: kind})


@functools.lru_cache(4)
def _histograms(provider: metrics.MeterProvider) -> tuple[metrics.Histogram, metrics.Histogram]:
    make = provider.get_meter(names.SCOPE, None, names.SCHEMA_URL).create_histogram
    return (
        make(
            names.DURATION_METRIC,
            "s",
            "How long a model call took.",
            explicit_bucket_boundaries_advisory=_DURATION_BOUNDS,
        ),
        make(
            names.TOKENS_METRIC,
            "{token}",
            "The tokens of a model call.",
            explicit_bucket_boundaries_advisory=_TOKEN_BOUNDS,
        ),
    )
