"""The switches with which users tell other instrumentations to keep content off spans. We obey them too."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from agentlog.env_flags import parse_switch

CAPTURE_CONTENT = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
INPUT, OUTPUT, TOOLS, PARAMETERS = "inputs", "outputs", "tool definitions", "model settings"

_OPENINFERENCE = {
    "hide_inputs": INPUT,
    "hide_input_messages": INPUT,
    "hide_input_text": INPUT,
    "hide_prompts": INPUT,
    "hide_embeddings_text": INPUT,
    "hide_retrieval_documents": INPUT,
    "hide_outputs": OUTPUT,
    "hide_output_messages": OUTPUT,
    "hide_output_text": OUTPUT,
    "hide_choices": OUTPUT,
    "hide_llm_tools": TOOLS,
    "hide_llm_invocation_parameters": PARAMETERS,
}


def hidden_by_variables(environ: Mapping[str, str]) -> frozenset[str]:
    hidden = hidden_by_openinference(
        field for field in _OPENINFERENCE if parse_switch(environ.get(f"OPENINFERENCE_{field.upper()}", ""))
    )
    capture = environ.get(CAPTURE_CONTENT, "").lower()
    says_no = (
        parse_switch(capture) is False
        or "no_content" in capture
        or "event_only" in capture
        or parse_switch(environ.get("TRACELOOP_TRACE_CONTENT", "")) is False
    )
    return hidden | {INPUT, OUTPUT} if says_no else hidden


def hidden_by_openinference(fields: Iterable[str]) -> frozenset[str]:
    """By the fields of its `TraceConfig`."""
    return frozenset(_OPENINFERENCE[field] for field in fields if field in _OPENINFERENCE)
