"""The MCP server: tools over the views, each within a token budget, and if allowed, tools that replay."""
