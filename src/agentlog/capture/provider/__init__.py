"""The tracer provider that our spans go through."""
