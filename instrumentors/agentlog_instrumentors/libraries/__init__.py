"""Wrappers for Pydantic AI, LiteLLM and MCP. Each module is loaded only once the program imports its library."""
