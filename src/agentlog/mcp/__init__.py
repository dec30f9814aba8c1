"""The MCP server: read-only tools over the views, each within a token budget."""
