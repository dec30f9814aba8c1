"""Records the agent frameworks. Only `framework_integration` loads before one is imported."""
