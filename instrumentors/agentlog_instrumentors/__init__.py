"""Instrumentors for model SDKs, tools and frameworks; each is a BaseInstrumentor.

PYTEST_DONT_REWRITE, or pytest warns when a package with a plugin was imported before it.
"""
