"""What is expected of the agents in a folder of outside cases. Model-labelled."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from benchmarks.evidence.cases import Case

_case = partial(Case, has_chores=False)
_MODEL = "gpt-4o-mini"
_TOOL_FAILED = {
    "the tool's error": "KeyError & quantity",
    "what the record holds": "qty:4 | tools.py & STOCK[sku]",
}
_CAPITAL = {"the key that is missing": "KeyError & Billing", "the model wrote it": f"{_MODEL} & Billing"}


@dataclass(frozen=True)
class Agent:
    case: Case
    package: str
    """The folder in site-packages that a virtualenv must have."""
    runs: Sequence[Sequence[str]] = ((),)
    """The arguments of `app.py`, for each run in turn."""


AGENTS = {
    "agents_sdk_swallowed": Agent(_case(_TOOL_FAILED, "stock_level", [_MODEL]), "agents"),
    "autogen_swallowed": Agent(_case(_TOOL_FAILED, "stock_level", [_MODEL]), "autogen_agentchat"),
    "crewai_swallowed": Agent(_case(_TOOL_FAILED, "stock_level", [_MODEL]), "crewai"),
    "dspy_label": Agent(_case(_CAPITAL, _MODEL), "dspy"),
    "fastapi_request": Agent(_case(_CAPITAL, _MODEL), "fastapi"),
    "instructor_validator": Agent(
        _case(
            {"the validator's line": "strptime & %Y-%d-%m", "the date is sound": "2031-11-19"},
            None,
            [_MODEL, "Invoice"],
        ),
        "instructor",
    ),
    "langchain_cents": Agent(
        _case(
            {"the amount": "AssertionError & 6475.0", "the tool gave cents": "get_order & total:12950"},
            "get_order",
            [_MODEL, "refund"],
        ),
        "langchain",
    ),
    "langgraph_resume": Agent(
        _case(_CAPITAL, _MODEL, ["classify"]), "langgraph/checkpoint/sqlite", [["start"], ["resume"]]
    ),
    "smolagents_cents": Agent(
        _case(
            {"the refund's error": "6475.0 is over the limit", "the tool gave cents": "total:12950"},
            "get_order",
            [_MODEL, "refund"],
        ),
        "smolagents",
    ),
    "smolagents_outlier": Agent(
        _case(
            {"the failure": "over budget", "the invoice that stands out": "INV-104 & 13725.0"},
            "invoice_total & INV-104",
            [_MODEL, "invoice_total"],
        ),
        "smolagents",
    ),
}

_FENCED = {"the parser's error": "JSONDecodeError", "the reply is fenced": "```json & score:0.9"}
_CLIENTS = {
    "gemini": ("google/genai", "gemini-2.5-flash"),
    "bedrock": ("boto3", "anthropic.claude-3-haiku"),
    "ollama": ("ollama", "llama3"),
    "groq": ("groq", "llama3"),
    "mistral": ("mistralai", "mistral-small"),
    "cohere": ("cohere", "command-r"),
    "httpx": ("httpx", _MODEL),
    "requests": ("requests", _MODEL),
}
AGENTS |= {
    f"other_clients.{client}": Agent(_case(_FENCED, model), package, [[client]])
    for client, (package, model) in _CLIENTS.items()
}
