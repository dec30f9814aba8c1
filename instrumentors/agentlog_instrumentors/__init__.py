"""Instrumentors for model SDKs, tools and frameworks; each is a BaseInstrumentor."""
