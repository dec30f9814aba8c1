"""Wrappers for Pydantic AI, LiteLLM and MCP. Each is loaded only when its library is."""
