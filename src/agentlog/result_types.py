"""The types of what the public functions give. At run time each is a plain dict or string."""

from typing import Literal, TypedDict

Decision = Literal["SAFE", "CAUTION", "REVIEW", "UNSAFE"]
"""Whether a change is safe to merge, from best to worst."""


class LLMCallResult(TypedDict, total=False):
    """What you fill in inside `with llm_call(...)`. Every key is optional."""

    response: object
    """The reply's text, or the whole reply in OpenAI's or Anthropic's format."""
    tokens_in: int | None
    """The number of input tokens."""
    tokens_out: int | None
    """The number of output tokens."""


class ToolCallResult(TypedDict, total=False):
    """What you fill in inside `with tool_call(...)`."""

    result: object
    """What the tool returned."""


class StepSummary(TypedDict):
    """The result of `summary`."""

    total: int
    """The number of steps."""
    by_tag: dict[str, int]
    """The number of steps with each tag, such as `llm`, `tool` or `log`."""
    by_status: dict[str, int]
    """The number of steps with each status, such as `ok` or `error`."""
    errors: int
    """The number of failures. An exception counts once, however many steps it ended."""


ModelUsage = TypedDict("ModelUsage", {"in": int, "out": int, "calls": int, "cost_usd": float | None})


class TokenSummary(TypedDict):
    """The result of `token_summary`."""

    total_in: int
    """Input tokens."""
    total_out: int
    """Output tokens."""
    total: int
    """Input and output tokens together."""
    cost_usd: float | None
    """The cost at list prices, or None if the cost of any call is unknown."""
    is_cost_partial: bool
    """Some usage of a call has no price, so the true cost is higher."""
    calls: int
    """The number of model calls."""
    calls_without_usage: int
    """The number of calls whose token counts are unknown, and so missing from the totals."""
    by_model: dict[str, ModelUsage]
    """For each model: its tokens `in` and `out`, its `calls` and its `cost_usd`."""


class ValidationFinding(TypedDict):
    """One difference between two sessions that bears on the decision."""

    decision: Decision
    """The decision that this finding alone would lead to."""
    rule: str
    """The name of the rule that found it, such as `new_failure`."""
    text: str
    """The finding as a sentence."""


class ValidationFailures(TypedDict):
    """The failures of two sessions, each described in one line."""

    new: list[str]
    """Only in the new session."""
    fixed: list[str]
    """Only in the baseline."""
    persisting: list[str]
    """In both."""


class ValidationEvidence(TypedDict):
    """How many steps a decision rests on."""

    baseline_steps: int
    """Steps in the baseline."""
    new_steps: int
    """Steps in the new session."""
    compared: int
    """Pairs of steps that could be compared."""
    unchanged: int
    """Compared pairs with the same outcome."""
    volatile: int
    """Those of them whose input differs in ids or times, which are taken to be made for each run."""
    inferred: int
    """Compared tool calls that are known only from the conversation."""


class MetricChange(TypedDict):
    """One total in both sessions. A value is None where it is unknown."""

    a: float | None
    """The total in the baseline."""
    b: float | None
    """The total in the new session."""
    pct_change: float | None
    """The change from `a` to `b`, in percent."""


class Validation(TypedDict):
    """The result of `validate_refactoring`."""

    decision: Decision
    """The decision of the worst finding, or SAFE if there is none."""
    safe_to_merge: bool
    """Whether the decision is SAFE."""
    confidence_score: int | None
    """From 0 to 100, or None if either session has no steps."""
    blocking_issues: list[str]
    """The text of each REVIEW or UNSAFE finding."""
    recommendations: list[str]
    """What to check or run next."""
    baseline: str
    """The id of the baseline session."""
    new: str
    """The id of the new session."""
    findings: list[ValidationFinding]
    """Every finding, the worst first."""
    failures: ValidationFailures
    """The failures that are new, fixed or in both sessions."""
    notes: list[str]
    """On the failures that are gone: what a mended tool now gives, and what the runs do not show."""
    unchecked: list[str]
    """The first actions that only the new run took, past a failure that is gone. Check their values."""
    evidence: ValidationEvidence
    """How many steps were compared."""
    metrics_delta: dict[str, MetricChange]
    """Time, tokens, cost and numbers of calls, by names such as `latency_ms` and `cost_usd`."""
