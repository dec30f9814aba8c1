"""Records the model calls that LiteLLM makes without an SDK."""

from agentlog_instrumentors.frameworks.patched import PatchedFrameworkInstrumentor

__all__ = ["LiteLLMInstrumentor"]


class LiteLLMInstrumentor(PatchedFrameworkInstrumentor):
    """Its calls through the openai SDK are that instrumentor's."""

    _distribution = "litellm"
    _targets = {  # noqa: RUF012
        "litellm.llms.custom_httpx.http_handler": {
            "HTTPHandler.post": "litellm_requests:post",
            "AsyncHTTPHandler.post": "litellm_requests:async_post",
        },
    }
