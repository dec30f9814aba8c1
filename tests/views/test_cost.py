"""Prices are those of genai-prices' own list."""

import msgspec
import pytest

from agentlog.capture.models.model_steps import read_answer
from agentlog.journal.recording import Step
from agentlog.journal.records import Answer, End
from agentlog.views.cost import cost_of, cost_usd, tokens

AT = 1_798_600_000 * 10**9
NO_TOKENS = {"input_tokens": 0, "output_tokens": 0}


def step_of(format_name, provider, model, body):
    answer = Answer(format=format_name, provider=provider)
    read_answer(answer, msgspec.json.decode(msgspec.json.encode(body)))
    end = End(step=1, tag="llm", name=model, trace="t", span="s", at=AT, ended=AT, status="ok", answer=answer)
    return Step(None, end, end)


def claude(**usage):
    return step_of("anthropic.messages", "anthropic", "claude-sonnet-4-5", {"usage": NO_TOKENS | usage})


def test_an_hours_cache_write_and_web_searches_are_priced():
    written = {"cache_creation_input_tokens": 100_000}
    assert cost_usd(claude(**written)) == pytest.approx(0.375)
    assert cost_usd(
        claude(**written, cache_creation={"ephemeral_1h_input_tokens": 100_000})
    ) == pytest.approx(0.6)
    assert cost_usd(claude(server_tool_use={"web_search_requests": 5})) == pytest.approx(0.05)
    searched = {"output": [{"type": "web_search_call", "action": {"type": "search"}}] * 5, "usage": NO_TOKENS}
    assert cost_usd(step_of("openai.responses", "openai", "gpt-5", searched)) == pytest.approx(0.05)


@pytest.mark.parametrize("own", [[], [{"type": "message", "input_tokens": 1000, "output_tokens": 0}]])
def test_every_iteration_counts_at_its_own_models_price(own):
    compaction = {"type": "compaction", "input_tokens": 100_000, "output_tokens": 0}
    advisor = {
        "type": "advisor_message",
        "model": "claude-haiku-4-5",
        "input_tokens": 10_000,
        "output_tokens": 0,
    }
    step = claude(input_tokens=1000, iterations=[compaction, advisor, *own])
    assert (tokens(step), cost_usd(step)) == (111_000, pytest.approx(0.003 + 0.3 + 0.01))


def test_a_tier_has_its_own_price_or_none():
    def gpt(tier):
        body = {"service_tier": tier, "usage": {"prompt_tokens": 100_000, "completion_tokens": 0}}
        return cost_usd(step_of("openai.chat", "openai", "gpt-5", body))

    assert [gpt(tier) for tier in ("default", "priority", "flex", "scale")] == [0.125, 0.25, 0.0625, None]
    assert cost_of(claude(input_tokens=1000, service_tier="priority")) == (0.003, "service_tier=priority")


def test_a_fee_with_no_price_makes_the_cost_partial():
    body = {
        "usage": {"input_tokens": 1000, "output_tokens": 0, "server_tool_use": {"web_search_requests": 1}}
    }
    model = "global.anthropic.claude-sonnet-4-5-20250929-v1:0"
    step = step_of("anthropic.messages", "aws.bedrock", model, body)
    assert (cost_of(step), cost_usd(step)) == ((0.003, "web_searches"), None)


def test_an_iteration_of_an_unknown_model_or_a_missing_count_makes_the_cost_partial():
    advisor = {"type": "advisor_message", "model": "house-model", "input_tokens": 9, "output_tokens": 0}
    assert cost_of(claude(input_tokens=1000, iterations=[advisor])) == (0.003, "house-model")
    assert cost_of(claude(input_tokens=1000, output_tokens=None)) == (0.003, "output_tokens")


@pytest.mark.parametrize(
    ("name", "provider", "model", "body", "cost"),
    [
        (
            "gemini.generate_content",
            "gcp.gemini",
            "gemini-2.5-flash",
            {"usageMetadata": {"promptTokenCount": 1000}},
            3e-4,
        ),
        ("bedrock.converse", "aws.bedrock", "amazon.nova-lite-v1:0", {"usage": {"inputTokens": 1000}}, 6e-5),
        (
            "cohere.chat",
            "cohere",
            "command-r-08-2024",
            {"usage": {"billed_units": {"input_tokens": 1000}}},
            1.5e-4,
        ),
        ("ollama.chat", "ollama", "deepseek-r1", {"prompt_eval_count": 1000}, 0),
    ],
)
def test_each_providers_tokens_are_priced(name, provider, model, body, cost):
    assert cost_of(step_of(name, provider, model, body)).usd == pytest.approx(cost)
